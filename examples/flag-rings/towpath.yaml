# A change to the application's flags reaches staff at once, then friendly users, then everyone.
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: flags}
spec:
  subscriptions:
    - git: {repoURL: remotes/app.git, includePaths: [flags.json]}
  template:
    repoURL: remotes/deploy.git
    patches:
      - sourceFiles: [flags.json]
        destinationFiles: ["rings/${{ vars.stage }}.yaml"]
        keys: [flags]
  stages:
    - {name: staff, autoPromote: true}
    - {name: friendly}
    - {name: everyone}
