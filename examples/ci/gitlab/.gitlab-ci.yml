# Copy this into your repository, and see docs/reference/ci.md for the variables and the schedule that it needs.
variables:
  ACTION:
    description: What to do, in a pipeline that you start yourself
    value: promote
    options: [promote, approve, rollback]
  STAGE:
    description: The Stage
    value: dev
    expand: false
  FREIGHT:
    description: A name, alias or version. By default the newest, or for a rollback the one before
    value: ""
    expand: false

.towpath:
  image: rust:1.95
  cache:
    key: towpath-$TOWPATH_REVISION
    paths: [.towpath-install]
  # Status 3 means that something waits: at a gate, or for a pull request or a Stage's health.
  allow_failure: {exit_codes: 3}
  before_script:
    - |
      [ -x .towpath-install/bin/towpath ] ||
        cargo install --locked --root .towpath-install --git "$TOWPATH_SOURCE" --rev "$TOWPATH_REVISION" towpath
      export PATH="$PWD/.towpath-install/bin:$PATH"
    # TOWPATH_TOKEN is protected, so a merge request's job has only its own token, which cannot push.
    - |
      export TOWPATH_STATE="git+$CI_PROJECT_URL.git"
      export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="credential.$CI_SERVER_URL.helper"
      export GIT_CONFIG_VALUE_0='!f() { echo username=gitlab-ci-token; echo "password=${TOWPATH_TOKEN:-$CI_JOB_TOKEN}"; }; f'

run:
  extends: .towpath
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  # Overlapping runs are safe, only wasteful.
  resource_group: towpath-run
  script:
    - towpath run

plan:
  extends: .towpath
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  script:
    - towpath plan -o markdown -- "$STAGE" > plan.md
  after_script:
    - |
      [ -z "$TOWPATH_COMMENT_TOKEN" ] ||
        echo "PRIVATE-TOKEN: $TOWPATH_COMMENT_TOKEN" |
        curl --fail --silent --show-error --output /dev/null --header @- --data-urlencode body@plan.md \
          "$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
  artifacts:
    when: always
    expose_as: Towpath plan
    paths: [plan.md]

operate:
  extends: .towpath
  rules:
    - if: $CI_PIPELINE_SOURCE == "web" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - export GIT_AUTHOR_NAME="$GITLAB_USER_LOGIN" GIT_AUTHOR_EMAIL="$GITLAB_USER_EMAIL"
    - |
      case "$ACTION" in
        promote | approve) towpath "$ACTION" ${FREIGHT:+"--freight=$FREIGHT"} -- "$STAGE" ;;
        rollback) towpath rollback ${FREIGHT:+"--to=$FREIGHT"} -- "$STAGE" ;;
        *) exit 2 ;;
      esac
