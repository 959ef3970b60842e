#!/usr/bin/env bash
# A slow check. The LÖVE example is played in a window with real key presses, and its replay verifies.
# shellcheck source=tests/bindings/foreign_checks.sh
source "$(dirname "$0")/../foreign_checks.sh"

example=$project/tools/examples/lua
export HOME=$work XDG_DATA_HOME=$work LUA_PATH="$project/libreplay/bindings/lua/?.lua"

cat >play <<'END'
timeout 60 love "$1" &
window=$(timeout 30 xdotool search --sync --onlyvisible --name Orchard)
xdotool sleep 2 windowfocus "$window" keydown Left sleep 1 keyup Left keydown Right sleep 1 keyup Right key Escape
wait $!
END
xvfb-run --auto-servernum sh play "$example"
says 0 '"command":"left"' replay inspect orchard.rply --commands --json
grep -qF '"command":"right"' said
says 0 '"verdict":"ok"' replay verify orchard.rply --json --model "exec:love '$example' serve"
