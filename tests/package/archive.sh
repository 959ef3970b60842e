#!/usr/bin/env bash
# Unpacks an archive of tools/dist outside the checkout, and uses it with nothing else at hand.
# Usage: archive.sh SOURCE linux|windows
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

system=$2
"$project/tools/dist" "$system"
if [[ $system == linux ]]; then
  tar --extract --file "$project"/build/dist/*linux*.tar.gz
  root=$(echo "$work"/replay-*)
  replay() { env --ignore-environment "$root/bin/replay" "$@"; }
  compiler=(gcc "-Wl,-rpath,$root/lib")
  run() { "$@"; }
else
  unzip -q "$project"/build/dist/*windows*.zip
  root=$(echo "$work"/replay-*)
  replay() { wine "$root/bin/replay.exe" "$@"; }
  compiler=(x86_64-w64-mingw32-gcc-posix)
  run() { cp "$root/bin/replay_c.dll" . && wine "$@"; }
fi

echo '{"tick":700,"source":"p1","command":{"move":{"unit":3,"x":4,"y":5}}}' >one-more.jsonl
replay record -o a.rply --seed 7 --ticks 2400 --ai 2
replay record -o b.rply --seed 7 --ticks 2400 --ai 2 --script one-more.jsonl
replay inspect a.rply
drive 700 workers replay
replay verify --suite "$root/sample_replays"

# A game's schema imports Cap'n Proto's own.
cat >move.capnp <<'EOF'
@0xd1a5c0ffee123457;
$import "/capnp/c++.capnp".namespace("game");
struct Move { x @0 :Int32; }
EOF
echo '{"tick":1,"source":"p","command":{"x":-4}}' >move.jsonl
replay convert move.jsonl --schema move.capnp:Move -o move.rply

"${compiler[@]}" -shared -fPIC -I "$root/include" "$root/tools/examples/c_plugin/snake.c" -o snake.dll
replay record -o snake.rply --model ./snake.dll --script "$root/tools/examples/c_plugin/moves.jsonl"
replay verify snake.rply --model ./snake.dll
"${compiler[@]}" -I "$root/include" "$project/tests/package/games/record.c" \
  -L "$root/lib" -lreplay_c -o recorder.exe
run ./recorder.exe
[[ $(replay inspect from_c.rply --commands) == *'[1]'* ]]

for part in bindings/{python,csharp,lua,godot} LICENSE licences/{capnproto,libzstd,zlib}.txt; do
  [[ -e $root/$part ]]
done
grep -q 'Permission is hereby granted' "$root/licences/libretro.txt"

if [[ $system == linux ]]; then
  # The bindings find the archive's library by themselves.
  PYTHONPATH=$root/bindings/python /usr/bin/python3 -B -c \
    'import libreplay; assert sum(1 for _ in libreplay.Reader("a.rply")) == 2400'

  # The wheel is enough too, even if its environment is not activated.
  /usr/bin/python3 -m venv --without-pip env
  /usr/bin/python3 -m pip --python env/bin/python install --no-index "$project"/build/dist/*linux*.whl
  cp "$root"/tools/examples/python/pond*.py .
  env/bin/python pond_game.py pond.rply
  env -u VIRTUAL_ENV env/bin/replay verify pond.rply --model 'exec:python3 pond_game.py'
  env/bin/replay convert move.jsonl --schema move.capnp:Move -o move.rply --force
else
  unzip -l "$project"/build/dist/*win_amd64.whl '*.data/scripts/replay.exe'
fi
