#!/bin/sh
# Copies an example to a new folder, and gives app/ and deploy/ each a remote under remotes/.
set -eu
if [ $# -ne 2 ]; then
  echo "usage: $0 EXAMPLE NEW-FOLDER" >&2
  exit 2
fi
mkdir "$2"
cp -R "$(dirname "$0")/$1/." "$2"
cd "$2"

for name in app deploy; do
  [ -d "$name" ] || continue
  git init --quiet --bare --initial-branch=main "remotes/$name.git"
  (
    cd "$name"
    git init --quiet --initial-branch=main
    git remote add origin "../remotes/$name.git"
    git add --all
    git -c user.name=Example -c user.email=example@towpath.dev -c commit.gpgsign=false commit --quiet -m "Start"
    git push --quiet --set-upstream origin main main:refs/tags/v1.1.0
  )
done
