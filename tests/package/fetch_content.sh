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
out/reads from_cpp.rply
expect_status 1 out/reads "$project/tests/compatibility/files/demo.lmp" 2>refusal.txt
grep -q "reads no other format" refusal.txt
expect_status 1 grep -Eq 'lib(zip|z|md)\.so' <(readelf -d "$(find out -name libreplay_c.so.1)")
[[ $(find out -name 'libreplay_*.a' -printf '%f\n' | sort | xargs) == \
  "$(echo libreplay_{abi,container,core,edit,fields,os,sim,trace,verify}.a)" ]]
