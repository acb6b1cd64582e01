# Sets a chart's version for one environment of an ApplicationSet.
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {name: lockkeeper}
spec:
  subscriptions:
    - chart: {repoURL: "https://charts.example", name: lockkeeper}
---
# Written down so that the example needs no registry; a refresh would find it there.
apiVersion: towpath.dev/v1alpha1
kind: Freight
origin: {kind: Warehouse, name: lockkeeper}
charts: [{repoURL: "https://charts.example", name: lockkeeper, version: 3.2.0}]
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata: {name: prod}
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: lockkeeper}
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
              - files: [apps.yaml]
                select: {kind: ApplicationSet}
                set:
                  "spec.generators.0.list.elements.[env=${{ ctx.stage }}].version": ${{ chartFrom().Version }}
        - uses: git-commit
          config:
            path: deploy
            message: ${{ outputs.patch.commitMessage }}
        - uses: git-push
          config: {path: deploy}
