apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: lockkeeper
spec:
  generators:
    - list:
        elements:
          - {env: staging, version: 3.1.3}
          - {env: prod, version: 3.1.3}
  template:
    metadata:
      name: 'lockkeeper-{{env}}'
    spec:
      project: default
      source:
        repoURL: https://charts.example
        chart: lockkeeper
        targetRevision: '{{version}}'
      destination:
        name: '{{env}}'
        namespace: lockkeeper
