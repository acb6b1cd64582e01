# A tag such as v0.1.0 publishes the archives of that version.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false}
      - uses: mamba-org/setup-micromamba@v2
        with: {micromamba-binary-path: /usr/local/bin/micromamba}
      - name: The tag is the version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: git config --global --add safe.directory "$PWD" && .ci/run
      - run: PATH="$PWD/.tools/bin:$PATH" cargo deny check advisories

  pack:
    strategy:
      matrix:
        # A binary needs a C library as new as the one that it was built with.
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with: {persist-credentials: false, fetch-depth: 0}
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Install as the README says
        run: cargo install --locked --git "file://$PWD" --rev "$GITHUB_SHA" --root "$RUNNER_TEMP" towpath
      - name: Pack that binary, and run the demo from the archive
        run: cargo xtask dist --binary "$RUNNER_TEMP/bin/towpath"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*

  publish:
    needs: [check, pack]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {merge-multiple: true}
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./towpath-*
