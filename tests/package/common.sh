# shellcheck shell=bash
# Each test is run as `NAME.sh SOURCE BUILD`, and works in a new folder outside both.
set -euo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR
set -o errtrace

project=$1
build=$2
# shellcheck disable=SC2034  # The tests use it.
inputs=$project/tests/package
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Installs in one place and moves to another, as unpacking a tarball does.
install_package() {
  cmake --install "$build" --prefix "$work/first" >/dev/null
  mv first prefix
  PATH=$work/prefix/bin:$PATH
  export CMAKE_PREFIX_PATH=$work/prefix
  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name replay.pc)")
  export PKG_CONFIG_PATH
  # shellcheck disable=SC2034
  examples=$work/prefix/share/doc/replay/tools/examples
}

# build_with_cmake FOLDER [OPTION...]: into out/.
build_with_cmake() {
  cmake -G Ninja -B out -S "$@" >/dev/null
  cmake --build out --parallel 2
}

# expect_status STATUS COMMAND...
expect_status() {
  local status=0
  "${@:2}" || status=$?
  [[ $status == "$1" ]]
}

# drive TICK FIELD REPLAY...: a.rply and b.rply must part at TICK, in FIELD among others.
# REPLAY is the program and the options that it needs for this game.
drive() {
  local tick=$1 field=$2 program=$3 model=("${@:4}")
  "$program" verify a.rply b.rply "${model[@]}"

  expect_status 1 "$program" diff a.rply b.rply --json "${model[@]}" >diff.json
  grep -q "\"firstStateTick\":$tick," diff.json
  grep -qF "\"path\":\"$field" diff.json

  "$program" truncate a.rply -o clip.rply --from 30 --to 60 "${model[@]}"
  "$program" verify clip.rply "${model[@]}"

  # The clip reaches this tick from its start state, and the whole replay by another way.
  "$program" state a.rply --at 55 "${model[@]}" >whole.txt
  "$program" state clip.rply --at 55 "${model[@]}" | cmp - whole.txt
  "$program" state a.rply --at 5 "${model[@]}" | tail -n +2 >early.txt
  expect_status 1 cmp -s early.txt <(tail -n +2 whole.txt)
  rm clip.rply
}
