# A release is a tag in app/. Promoting it sets a version in deploy/env/<stage>/values.yaml.
apiVersion: towpath.dev/v1alpha1
kind: Project
metadata:
  name: demo
---
apiVersion: towpath.dev/v1alpha1
kind: ProjectConfig
metadata:
  name: demo
spec:
  promotionPolicies:
    - stageSelector: {name: dev}
      autoPromotionEnabled: true
---
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata:
  name: ferry
spec:
  subscriptions:
    - git:
        repoURL: APP_URL
        commitSelectionStrategy: SemVer
---
apiVersion: towpath.dev/v1alpha1
kind: PromotionTask
metadata:
  name: set-version
spec:
  steps:
    - uses: git-clone
      config:
        repoURL: DEPLOY_URL
        checkout:
          - {branch: main, path: deploy}
    - uses: yaml-update
      config:
        path: deploy/env/${{ ctx.stage }}/values.yaml
        updates:
          - key: image.tag
            value: ${{ commitFrom().Tag }}
          - key: podAnnotations.[example.com/revision]
            value: ${{ commitFrom().ID[:7] }}
    - uses: git-commit
      config:
        path: deploy
        message: Promote ferry ${{ commitFrom().Tag }} to ${{ ctx.stage }}
    - uses: git-push
      config:
        path: deploy
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata:
  name: dev
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: ferry}
      sources: {direct: true}
  promotionTemplate:
    spec:
      steps:
        - task: {name: set-version}
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata:
  name: staging
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: ferry}
      sources: {stages: [dev]}
  promotionTemplate:
    spec:
      steps:
        - task: {name: set-version}
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata:
  name: prod
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: ferry}
      sources: {stages: [staging]}
  promotionTemplate:
    spec:
      steps:
        - task: {name: set-version}
