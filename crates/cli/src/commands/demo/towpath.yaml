# A release is a tag in app/. Promoting it sets a version in deploy/env/<stage>/values.yaml.
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata:
  name: ferry
spec:
  subscriptions:
    - git:
        repoURL: APP_URL
        commitSelectionStrategy: SemVer
  template:
    stageName: ${{ vars.stage }}
    repoURL: DEPLOY_URL
    commitMessage: Promote ferry ${{ commitFrom().Tag }} to ${{ vars.stage }}
    patches:
      - files: ["env/${{ vars.stage }}/values.yaml"]
        set:
          image.tag: ${{ commitFrom().Tag }}
          podAnnotations.[example.com/revision]: ${{ commitFrom().ID[:7] }}
  stages:
    - {name: dev, autoPromote: true}
    - {name: staging}
    - {name: prod}
