#!/usr/bin/env bash
# A game that fetches the project by a git URL builds only what it links.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# The working tree, which need not be committed, as a repository.
mkdir upstream
cp -r "$project"/{CMakeLists.txt,formats,libreplay,tools} upstream
git -C upstream init -q -b main
git -C upstream add .
git -C upstream -c user.name=test -c user.email=test@localhost commit -qm "The working tree"

build_with_cmake "$inputs/games" -DREPLAY_URL="file://$work/upstream"
out/game
"$build/bin/replay" check from_cpp.rply
[[ $(find out -name 'libreplay_*' -printf '%f\n' | sort | xargs) == \
  "$(echo libreplay_{abi,container,core,edit,os,sim,verify}.a)" ]]
