# The platform team owns the recipe. Each service says only what to watch and what differs.
apiVersion: towpath.dev/v1alpha1
kind: PromotionTemplate
metadata: {name: service}
spec:
  description: Deploys the image that CI built from the Freight's commit.
  parameters:
    - {name: replicas, type: integer, default: 1, description: How many pods to run.}
  steps:
    - uses: git-clone
      config:
        repoURL: remotes/deploy.git
        checkout: [{branch: main, path: deploy}]
    - uses: patch
      as: patch
      config:
        path: deploy
        patches:
          - files: ["${{ vars.pipeline }}/${{ vars.stage }}.yaml"]
            set:
              image.tag: sha-${{ commitFrom().ID[:7] }}
              replicas: ${{ vars.replicas }}
    - uses: git-commit
      config:
        path: deploy
        message: ${{ outputs.patch.commitMessage }}
    - uses: git-push
      config: {path: deploy}
---
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: ferry}
spec:
  subscriptions:
    - git: {repoURL: remotes/app.git, includePaths: [ferry]}
  template:
    promotionTemplateRef: service
  stages:
    - {name: dev, autoPromote: true}
    - {name: prod, vars: {replicas: 6}}
---
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: tickets}
spec:
  subscriptions:
    - git: {repoURL: remotes/app.git, includePaths: [tickets]}
  template:
    promotionTemplateRef: service
  stages:
    - {name: dev, autoPromote: true}
    - {name: prod, autoPromote: true, vars: {replicas: 2}}
