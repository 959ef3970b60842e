# shellcheck shell=bash
# What the tests of the C# and Lua bindings share. Each is run as `NAME.sh SOURCE PROGRAM LIBRARY`,
# and works in a new folder.
set -euo pipefail -o errtrace
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR

project=$1
PATH=$(dirname "$2"):$PATH
export REPLAY_LIBRARY=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# says STATUS TEXT COMMAND...: it exits with STATUS and prints TEXT. All that it prints is left in `said`.
says() {
  local status=0
  "${@:3}" >said 2>&1 || status=$?
  [[ $status == "$1" ]] && grep -qF -- "$2" said && return
  echo "Expected status $1 and '$2' from: ${*:3}. It gave $status and:" >&2
  cat said >&2
  return 1
}

# agrees_with_header FILE: it is C that states a binding's idea of replay.h.
agrees_with_header() {
  local compile=(cc -std=c11 -fsyntax-only -Wall -Wconversion -Werror "$1" -include)
  local header=$project/libreplay/include/replay/replay.h
  "${compile[@]}" "$header"
  # Each of these changes must be noticed.
  sed 's/^  uint64_t seed;/  uint64_t salt, seed;/' "$header" >moved.h
  says 1 replay_header "${compile[@]}" moved.h
  sed 's/, int by_game);/);/' "$header" >shorter.h
  says 1 replay_recorder_mark "${compile[@]}" shorter.h
  sed 's/(\*mark)(replay_host\* host, /&int kind, /' "$header" >longer.h
  says 1 mark "${compile[@]}" longer.h
}

# names_unfit_libraries COMMAND...: it uses the binding, and exits 1 on an error.
names_unfit_libraries() {
  says 1 "cannot load libreplay_c.so.1" env REPLAY_LIBRARY="$work/missing.so" "$@"
  grep -qF "$work/missing.so" said
  echo 'unsigned replay_abi_version(void) { return 1; }' | cc -shared -fPIC -xc - -o older.so
  says 1 "older.so has ABI version 1, and" env REPLAY_LIBRARY="$work/older.so" "$@"
}

# unpack_like_a_release LANGUAGE FILE...: lays out release/ as an archive is.
unpack_like_a_release() {
  mkdir -p release/lib "release/bindings/$1"
  cp "$REPLAY_LIBRARY" release/lib/libreplay_c.so.1
  cp -r "${@:2}" "release/bindings/$1"
}

# first_marker REPLAY: the tick of its first marker.
first_marker() {
  replay convert "$1" -o - --format jsonl | sed -n 's/^{"tick":\([0-9]*\),"marker".*/\1/p' | sed -n 1p
}

# works_with_the_tools REPLAY MODEL
works_with_the_tools() {
  says 0 '"verdict":"ok"' replay verify "$1" --json --model "$2"
  replay truncate "$1" -o clip.rply --from 320 --to 380 --model "$2"
  says 0 "ok, 61 ticks, 61 hashes checked" replay verify clip.rply --model "$2"
  replay synctest "$1" --model "$2"
}

# draws TEXT MODEL: its answer to `draw`, just after a start, has TEXT in it.
draws() {
  says 0 "$1" replay host --model "$2" <<<$'{"op":"start","seed":7}\n{"op":"draw"}'
}

# finds_the_bug REPLAY MODEL: the model gives 11 points for the first marker, in place of 10.
finds_the_bug() {
  local tick
  tick=$(first_marker "$1")
  ((tick > 0))
  says 1 "\"firstDivergentTick\":$tick," replay verify "$1" --json --model "$2"
  grep -qF '"fields":[{"path":"score","a":10,"b":11}]' said
  grep -qE "\"fieldsTick\":${tick}[,}]" said
}
