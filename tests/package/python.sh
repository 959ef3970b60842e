#!/usr/bin/env bash
# The Python game, run by the installed program.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_package
model=(--model "exec:python3 $examples/python/tiles.py")
replay record -o a.rply --seed 7 --ticks 100 --keyframe-interval 25 "${model[@]}"
replay inspect a.rply --commands --json | grep -v '"tick":20,' >other.jsonl
replay record -o b.rply --seed 7 --ticks 100 --script other.jsonl "${model[@]}"
drive 20 board replay "${model[@]}"
