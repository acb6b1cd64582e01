apiVersion: towpath.dev/v1alpha1
kind: ClusterPromotionTemplate
metadata:
  name: helm-values
spec:
  description: Sets one value in a Helm values file, by default the image's tag.
  parameters:
    - name: repoURL
      type: string
      required: true
      description: The GitOps repository.
    - name: branch
      type: string
      default: ""
      description: The branch to change; by default the repository's own.
    - name: valuesFile
      type: string
      default: env/${{ vars.stage ?? ctx.stage }}/values.yaml
      description: The file to change.
    - name: key
      type: string
      default: image.tag
      description: The path of the value.
    - name: value
      default: ${{ imageFrom().Tag }}
      description: What to set it to.
  steps:
    - uses: git-clone
      as: clone
      config:
        repoURL: ${{ vars.repoURL }}
        checkout:
          - branch: ${{ vars.branch }}
            path: repo
    - uses: yaml-update
      as: update
      config:
        path: repo/${{ vars.valuesFile }}
        updates:
          - key: ${{ vars.key }}
            value: ${{ vars.value }}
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
