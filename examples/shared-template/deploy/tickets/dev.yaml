image:
  repository: registry.example/tickets
  tag: sha-0000000
replicas: 1
