# Copy the folders `actions` and `workflows` into .github/, and see docs/reference/ci.md.
name: Set up Towpath
description: Installs Towpath, keeps its state in this repository, and lets git use the job's token
inputs:
  source:
    description: The git URL of Towpath's source
    required: true
  revision:
    description: The commit to build
    required: true
runs:
  using: composite
  steps:
    - uses: actions/cache@v4
      with:
        path: ~/.towpath-install
        key: towpath-${{ runner.os }}-${{ runner.arch }}-${{ inputs.revision }}
    - shell: bash
      env:
        SOURCE: ${{ inputs.source }}
        REVISION: ${{ inputs.revision }}
      run: |
        [ -x ~/.towpath-install/bin/towpath ] ||
          cargo install --locked --root ~/.towpath-install --git "$SOURCE" --rev "$REVISION" towpath
        echo ~/.towpath-install/bin >> "$GITHUB_PATH"
    # Towpath has mirrors of its own, so the login that actions/checkout leaves does not reach it.
    - shell: bash
      run: |
        cat >> "$GITHUB_ENV" <<END
        TOWPATH_STATE=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git
        GIT_CONFIG_COUNT=1
        GIT_CONFIG_KEY_0=credential.$GITHUB_SERVER_URL.helper
        GIT_CONFIG_VALUE_0=!f() { echo username=x-access-token; echo "password=\$GH_TOKEN"; }; f
        END
