# Sets the image of one item in a custom resource, and leaves its twin alone.
apiVersion: towpath.dev/v1alpha1
kind: Warehouse
metadata: {name: boat}
spec:
  subscriptions:
    - image: {repoURL: registry.example/boat, strictSemvers: false}
---
# Written down so that the example needs no registry; a refresh would find it there.
apiVersion: towpath.dev/v1alpha1
kind: Freight
origin: {kind: Warehouse, name: boat}
images: [{repoURL: registry.example/boat, tag: "2.10"}]
---
apiVersion: towpath.dev/v1alpha1
kind: Stage
metadata: {name: prod}
spec:
  requestedFreight:
    - origin: {kind: Warehouse, name: boat}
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
              - files: [fleet.yaml]
                select: {kind: Fleet, name: north}
                image:
                  name: registry.example/boat
                  paths: ["spec.boats.[name=day].image"]
        - uses: git-commit
          config:
            path: deploy
            message: ${{ outputs.patch.commitMessage }}
        - uses: git-push
          config: {path: deploy}
