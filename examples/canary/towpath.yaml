# A release takes over ten buckets of traffic, one after the other.
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: ferry}
spec:
  subscriptions:
    - git: {repoURL: remotes/app.git, commitSelectionStrategy: SemVer}
  stages:
    - name: bucket
      each: {items: "${{ 1..10 }}", order: sequence}
      autoPromote: true       # add `soak: 10m` to wait between buckets
      repoURL: remotes/deploy.git
      vars:
        subset: ${{ replace(commitFrom().Tag, ".", "-") }}
      patches:
        - files: [traffic.yaml]
          select: {kind: DestinationRule}
          create: true
          set:
            spec.subsets.[name=${{ vars.subset }}].labels.version: ${{ commitFrom().Tag }}
        - files: [traffic.yaml]
          select: {kind: VirtualService}
          set:
            spec.http.[name=${{ vars.stage }}].route.0.destination.subset: ${{ vars.subset }}
