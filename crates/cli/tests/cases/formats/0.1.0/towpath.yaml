apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: ferry, namespace: formats}
spec:
  subscriptions:
    - image: {repoURL: registry.example/ferry}
  warehouse: {freightCreationPolicy: Manual}
  template:
    repoURL: https://git.example/deploy.git
    patches:
      - files: [values.yaml]
        set:
          ${{ vars.stage }}: ${{ imageFrom().Tag }}
  stages:
    - {name: dev, verify: [smoke]}
    - {name: prod, approvals: 1}
    - name: broken
      from: warehouse
      steps:
        # On Kubernetes, its record is too long for a status.
        - {uses: compose-output, config: {text: "${{ repeat('é', 9000) }}"}}
        - {uses: fail, config: {message: it is meant to}}
---
apiVersion: towpath.dev/v1alpha1
kind: PromotionTask
metadata: {name: smoke, namespace: formats}
spec:
  steps:
    - uses: compose-output
