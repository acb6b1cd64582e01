apiVersion: towpath.dev/v1alpha1
kind: ClusterPromotionTemplate
metadata:
  name: rendered-kustomize
spec:
  description: Renders a kustomization, with the Freight's images, to a branch of its own.
  parameters:
    - name: repoURL
      type: string
      required: true
      description: The GitOps repository.
    - name: branch
      type: string
      default: ""
      description: The branch to render when the Freight has no commit of the repository.
    - name: overlay
      type: string
      default: overlays/${{ vars.stage ?? ctx.stage }}
      description: The folder with the kustomization.
    - name: setImages
      type: boolean
      default: true
      description: Make it false if the Freight has no image.
    - name: toBranch
      type: string
      default: stage/${{ vars.stage ?? ctx.stage }}
      description: The branch whose files are all replaced by the result. It is created if need be.
  vars:
    - name: commit
      value: ${{ commitFrom(vars.repoURL)?.ID ?? "" }}
  steps:
    - uses: fail
      as: guard
      if: '${{ vars.toBranch in (vars.branch == "" ? ["main", "master"] : [vars.branch]) }}'
      config:
        message: rendering to ${{ vars.toBranch }} would replace the sources; give another `toBranch`
    - uses: git-clone
      as: clone
      config:
        repoURL: ${{ vars.repoURL }}
        checkout:
          - commit: ${{ vars.commit }}
            branch: '${{ vars.commit == "" ? vars.branch : "" }}'
            path: repo
          - branch: ${{ vars.toBranch }}
            create: true
            path: rendered
    - uses: git-clear
      as: clear
      config:
        path: rendered
    - uses: kustomize-set-image
      as: images
      if: ${{ success() && vars.setImages }}
      config:
        path: repo/${{ vars.overlay }}
    - uses: kustomize-build
      as: render
      config:
        path: repo/${{ vars.overlay }}
        outPath: rendered
    - uses: git-commit
      as: commit
      config:
        path: rendered
        message: |
          Promote ${{ ctx.targetFreight.summary }} to ${{ ctx.stage }}
    - uses: git-push
      as: push
      config:
        path: rendered
