#!/usr/bin/env bash
# The Lua binding, under LuaJIT alone.
# shellcheck source=tests/bindings/foreign_checks.sh
source "$(dirname "$0")/../foreign_checks.sh"

tests=$project/tests/bindings/lua
export LUA_PATH="$project/libreplay/bindings/lua/?.lua;$tests/?.lua"

luajit "$tests/values_test.lua"
luajit "$tests/recording_test.lua"
luajit "$tests/tables_test.lua"
luajit "$tests/structs_test.lua"
names_unfit_libraries luajit -e 'require("replay").read("any.rply")'

unpack_like_a_release lua "$project"/libreplay/bindings/lua/*
says 0 counter env -u REPLAY_LIBRARY LUA_PATH="release/bindings/?.lua" \
  luajit -e 'print(require("lua.replay").read("plain.rply").name)'

# Another process has another order of keys, and this one prints as it serves.
noisy='local game = require("counter")(); local step = game.step
  function game.step(...) print("stepping"); io.stdout:flush(); step(...) end
  require("replay").serve(game)'
says 0 "ok, 400 ticks" replay verify plain.rply --model "exec:luajit -e '$noisy'"

# What 0.2.0 recorded still verifies, and its keyframes load.
earlier=$project/tests/compatibility/files-0.2.0/lua-village.rply
village="exec:luajit -e 'require(\"replay\").serve(require(\"village\"))'"
says 0 "ok, 40 ticks, 40 hashes checked" replay verify "$earlier" --every-keyframe --model "$village"
says 0 true luajit -e "print(require('replay').verify('$earlier', require('village')).ok)"
replay truncate "$earlier" -o clip.rply --from 25 --model "$village"
says 0 "ok, 15 ticks, 15 hashes checked" replay verify clip.rply --model "$village"
replay record -o village.rply --ticks 40 --model "$village"
says 0 "ok, 40 ticks, 40 hashes checked" replay verify village.rply --every-keyframe --model "$village"

# drawing BODY: a model whose draw_picture has that body.
drawing() {
  echo "exec:luajit -e 'local game = require(\"counter\")()
    function game.draw_picture() $1 end; require(\"replay\").serve(game)'"
}
draws '{"picture":{"width":4,"height":2}}' "$(drawing 'return { width = 4, height = 2, shapes = {} }')"
draws '{}' "$(drawing 'return nil')"
draws 'out of ink' "$(drawing 'error("out of ink")')"
