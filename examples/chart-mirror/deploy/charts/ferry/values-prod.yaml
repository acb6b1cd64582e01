# Only the GitOps repository has this file.
replicas: 6
