# The shop's pipeline, as Kargo 1.0 took it.
apiVersion: towpath.dev/v1alpha1
kind: Project
metadata:
  name: shop
---
apiVersion: towpath.dev/v1alpha1
kind: ProjectConfig
metadata:
  name: shop
  namespace: shop
spec:
  promotionPolicies:
  # Nobody waits for dev.
  - stageSelector:
      name: dev
    autoPromotionEnabled: true
  - stageSelector:
      matchLabels: {"towpath.dev/shard": lab}
      matchExpressions:
      - {key: towpath.dev/shard, operator: Exists}
    autoPromotionEnabled: true
---
apiVersion: v1
kind: Secret
metadata:
  name: deploy
  labels:
    towpath.dev/cred-type: git
stringData:
  password: "not #hunter2"
  repoURL: https://git.example/acme/deploy.git
---
apiVersion: "towpath.dev/v1alpha1"   # quoted
kind: Warehouse
metadata: {name: ferry}
spec:
  subscriptions:
  - image:
      constraint: ^1    # until the schema change
      allowTagsRegexes:       # no nightly builds
      - ^v?1
      ignoreTagsRegexes:
      - ^1\.4\.0$                 # lost orders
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
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata:
  name: dev
  labels:
    towpath.dev/shard: lab
  annotations:
    towpath.dev/color: green   # not red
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
          - commit: ${{ commitFrom(vars.repo, warehouse("ferry")).ID }}     # what was tested
            # There is just one.
            # as above
            path: src
      - uses: yaml-update
        as: update
        config:
          updates:
          # The web server only.
          # not the mirror
          - key: image.tag
            value: ${{ imageFrom("registry.example/acme/ferry").Tag }}
          path: src/values.yaml
      - uses: kustomize-set-image
        config:
          path: src/base
          images:
          - image: registry.example/acme/ferry
            digest: ${{ imageFrom("registry.example/acme/ferry").Digest }}
      - uses: git-commit
        config:
          # and no other step
          message: ${{ outputs["update"]?.commitMessage ?? ("Promote to " + ctx.stage) }}
          # Says which tag.
          path: src
