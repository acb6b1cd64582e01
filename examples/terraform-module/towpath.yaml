# Follows a module's release tags, and sets the version that production uses.
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {name: network}
spec:
  subscriptions:
    - git:
        repoURL: ./remotes/app.git
        commitSelectionStrategy: SemVer
        semverConstraint: ^1
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata: {name: prod}
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: network}
      sources: {direct: true}
  promotionTemplate:
    spec:
      steps:
        - uses: git-clone
          config:
            repoURL: ./remotes/deploy.git
            checkout: [{branch: main, path: deploy}]
        - uses: patch
          as: patch
          config:
            path: deploy
            patches:
              - files: ["${{ ctx.stage }}/main.tf"]
                set:
                  module.network.version: ${{ trimPrefix(commitFrom().Tag, "v") }}
        - uses: git-commit
          config:
            path: deploy
            message: ${{ outputs.patch.commitMessage }}
        - uses: git-push
          config: {path: deploy}
