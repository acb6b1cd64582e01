# The shop's pipeline, as Kargo 1.0 took it.
apiVersion: kargo.akuity.io/v1alpha1
kind: Project
metadata:
  name: shop
spec:
  promotionPolicies:
  # Nobody waits for dev.
  - stage: dev
    autoPromotionEnabled: true
  - stageSelector:
      matchLabels: {"kargo.akuity.io/shard": lab}
      matchExpressions:
      - {key: kargo.akuity.io/shard, operator: Exists}
    autoPromotionEnabled: true
---
apiVersion: v1
kind: Secret
metadata:
  name: deploy
  labels:
    kargo.akuity.io/cred-type: git
stringData:
  password: "not #hunter2"
  repoURL: https://git.example/acme/deploy.git
---
apiVersion: "kargo.akuity.io/v1alpha1"   # quoted
kind: Warehouse
metadata: {name: ferry}
spec:
  subscriptions:
  - image:
      semverConstraint: ^1    # until the schema change
      allowTags: '^v?1'       # no nightly builds
      ignoreTags:
      - 1.4.0                 # lost orders
      repoURL: registry.example/acme/ferry

  - git:
      repoURL: https://git.example/acme/deploy.git
      commitSelectionStrategy: SemVer
      semverConstraint: ^1
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ferry-dev
  annotations:
    kargo.akuity.io/authorized-stage: shop:dev
---
apiVersion: kargo.akuity.io/v1alpha1
kind: Stage
metadata:
  name: dev
  labels:
    kargo.akuity.io/shard: lab
  annotations:
    kargo.akuity.io/color: green   # not red
    example.com/docs: https://kargo.akuity.io/
spec:
  vars:
  - {name: repo, value: "https://git.example/acme/deploy.git"}
  requestedFreight:
  - origin: {kind: Warehouse, name: ferry}
    sources: {direct: true}
  promotionTemplate:
    spec:
      steps:
      - uses: git-clone
        config:
          repoURL: ${{ vars.repo }}
          checkout:
          - fromFreight: true     # what was tested
            # There is just one.
            fromOrigin:
              kind: Warehouse
              name: ferry   # as above
            path: src
      - uses: helm-update-image
        as: update
        config:
          images:
          # The web server only.
          - image: registry.example/acme/ferry   # not the mirror
            key: image.tag
            value: Tag
          path: src/values.yaml
      - uses: kustomize-set-image
        config:
          path: src/base
          images:
          - image: registry.example/acme/ferry
            useDigest: true
      - uses: git-commit
        config:
          messageFromSteps:
          # Says which tag.
          - update   # and no other step
          path: src
