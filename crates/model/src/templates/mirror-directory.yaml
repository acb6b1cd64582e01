apiVersion: towpath.dev/v1alpha1
kind: ClusterPromotionTemplate
metadata:
  name: mirror-directory
spec:
  description: Makes a folder equal to one in the Freight's commit, deletions included.
  parameters:
    - name: repoURL
      type: string
      required: true
      description: The GitOps repository.
    - name: branch
      type: string
      default: ""
      description: The branch to change; by default the repository's own.
    - name: source
      type: string
      required: true
      description: The folder in the Freight's commit.
    - name: destination
      type: string
      required: true
      description: The folder in the GitOps repository.
    - name: exclude
      type: list
      default: []
      description: Paths and globs to leave alone on both sides.
    - name: sourceRepoURL
      type: string
      default: ${{ commitFrom().RepoURL }}
      description: Which repository to copy from, if the Freight has commits of several.
  steps:
    - uses: git-clone
      as: clone
      config:
        repoURL: ${{ vars.repoURL }}
        checkout:
          - branch: ${{ vars.branch }}
            path: repo
    - uses: git-clone
      as: clone-source
      config:
        repoURL: ${{ vars.sourceRepoURL }}
        checkout:
          - commit: ${{ commitFrom(vars.sourceRepoURL).ID }}
            path: source
    - uses: patch
      as: update
      config:
        path: repo
        source: source
        patches:
          - sourceFiles: ["${{ vars.source }}"]
            destinationFiles: ["${{ vars.destination }}"]
            exclude: ${{ vars.exclude }}
            mirror: true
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
