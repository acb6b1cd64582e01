apiVersion: towpath.dev/v1alpha1
kind: ClusterPromotionTemplate
metadata:
  name: rendered-helm
spec:
  description: Renders a Helm chart, with the Freight's image tag, to a branch of its own.
  parameters:
    - name: repoURL
      type: string
      required: true
      description: The GitOps repository.
    - name: branch
      type: string
      default: ""
      description: The branch to render when the Freight has no commit of the repository.
    - name: chart
      type: string
      required: true
      description: The chart's folder in the repository.
    - name: valuesFiles
      type: list
      default: []
      description: Values files in the repository.
    - name: imageKey
      type: string
      default: image.tag
      description: The value that takes the image's tag. Make it "" if the Freight has no image.
    - name: releaseName
      type: string
      default: ${{ vars.pipeline ?? ctx.stage }}
      description: The name of the release.
    - name: namespace
      type: string
      default: ${{ ctx.project }}
      description: The namespace that the chart sees.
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
    - uses: helm-template
      as: render
      config:
        path: repo/${{ vars.chart }}
        outPath: rendered
        valuesFiles: '${{ map(vars.valuesFiles, "repo/" + #) }}'
        setValues: '${{ vars.imageKey == "" ? [] : [{key: vars.imageKey, value: imageFrom().Tag}] }}'
        releaseName: ${{ vars.releaseName }}
        namespace: ${{ vars.namespace }}
        buildDependencies: true
        includeCRDs: true
        skipTests: true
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
