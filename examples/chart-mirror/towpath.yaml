# Keeps a copy of the application's chart in the GitOps repository. Only changes to the chart make Freight.
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {name: chart}
spec:
  subscriptions:
    - git:
        repoURL: ./remotes/app.git
        includePaths: [chart]
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata: {name: prod}
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: chart}
      sources: {direct: true}
  promotionTemplate:
    spec:
      steps:
        - uses: git-clone
          config:
            repoURL: ./remotes/app.git
            checkout: [{commit: "${{ commitFrom().ID }}", path: app}]
        - uses: git-clone
          config:
            repoURL: ./remotes/deploy.git
            checkout: [{branch: main, path: deploy}]
        - uses: patch
          as: patch
          config:
            path: deploy
            source: app
            patches:
              - sourceFiles: [chart]
                destinationFiles: [charts/ferry]
                mirror: true
                exclude: [values-prod.yaml]
        - uses: git-commit
          config:
            path: deploy
            message: ${{ outputs.patch.commitMessage }}
        - uses: git-push
          config: {path: deploy}
