#!/usr/bin/env bash
# The LÖVE example records with no window, verifies, and has a planted bug found.
# shellcheck source=tests/bindings/foreign_checks.sh
source "$(dirname "$0")/../foreign_checks.sh"

example=$project/tools/examples/lua
(($(cat "$example/main.lua" "$example/conf.lua" | wc -l) <= 30))
export HOME=$work XDG_DATA_HOME=$work SDL_VIDEODRIVER=dummy
export LUA_PATH="$project/libreplay/bindings/lua/?.lua"

# This copy carries the binding and the library, as a shipped game does.
cp -r "$example" played
cp -r "$project"/libreplay/bindings/lua/* played
cp "$REPLAY_LIBRARY" played/libreplay_c.so.1
mv played/main.lua played/example.lua
cp "$project/tests/bindings/lua/played.lua" played/main.lua
sed -i 's/local is_played = .*/local is_played = false/' played/conf.lua
env -u REPLAY_LIBRARY -u LUA_PATH love played
says 0 '"ticks":1200,' replay inspect orchard.rply --json
says 0 '"command":"right"' replay inspect orchard.rply --commands --json

works_with_the_tools orchard.rply "exec:love '$example' serve"
says 0 "ok, 400 ticks, 400 hashes checked" replay verify --every-keyframe --model "exec:love '$example' serve" \
  "$project/tests/compatibility/files-0.2.0/lua-orchard.rply"
draws '"x":195,"y":340,"width":90,"height":16,"color":"#774411","label":"basket"' \
  "exec:love '$example' serve"
says 2 "cannot load libreplay_c.so.1" env REPLAY_LIBRARY="$work/missing.so" \
  replay verify orchard.rply --model "exec:love '$example' serve"

# LÖVE writes like records and FFI structs as LuaJIT alone does.
mkdir tables
echo 'function love.conf(t) t.window, t.modules.graphics, t.modules.audio = false, false, false end' >tables/conf.lua
echo 'os.exit(xpcall(function() require("tables_test"); require("structs_test") end, print))' >tables/main.lua
LUA_PATH="$LUA_PATH;$project/tests/bindings/lua/?.lua" love tables

cp -r "$example" buggy
sed -i 's/world.score + 10/world.score + 11/' buggy/orchard.lua
finds_the_bug orchard.rply "exec:love buggy serve"

sed -i 's/world.score + 11/world.points + 1/' buggy/orchard.lua
says 1 "attempt to perform arithmetic on field 'points'" \
  replay verify orchard.rply --model "exec:love buggy serve"
grep -qF "tick $(first_marker orchard.rply)" said
grep -qE 'orchard.lua:[0-9]+' said
