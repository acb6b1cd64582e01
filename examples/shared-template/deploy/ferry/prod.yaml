image:
  repository: registry.example/ferry
  tag: sha-0000000
replicas: 1
