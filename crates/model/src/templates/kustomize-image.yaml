apiVersion: towpath.dev/v1alpha1
kind: ClusterPromotionTemplate
metadata:
  name: kustomize-image
spec:
  description: Sets the Freight's images in a kustomization.
  parameters:
    - name: repoURL
      type: string
      required: true
      description: The GitOps repository.
    - name: branch
      type: string
      default: ""
      description: The branch to change; by default the repository's own.
    - name: overlay
      type: string
      default: overlays/${{ vars.stage ?? ctx.stage }}
      description: The folder with the kustomization.
  steps:
    - uses: git-clone
      as: clone
      config:
        repoURL: ${{ vars.repoURL }}
        checkout:
          - branch: ${{ vars.branch }}
            path: repo
    - uses: kustomize-set-image
      as: update
      config:
        path: repo/${{ vars.overlay }}
    - uses: git-commit
      as: commit
      config:
        path: repo
        message: |
          Promote ${{ ctx.targetFreight.summary }} to ${{ ctx.stage }}

          ${{ outputs.update.commitMessage }}
    - uses: git-push
      as: push
      config:
        path: repo
