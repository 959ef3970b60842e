#!/usr/bin/env bash
# The plug-in in C, built against the installed package.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_package
build_with_cmake "$examples/c_plugin"
model=(--model out/snake.so)
sed 's/"down"/"up"/' "$examples/c_plugin/moves.jsonl" >other.jsonl
replay record -o a.rply --script "$examples/c_plugin/moves.jsonl" --keyframe-interval 25 "${model[@]}"
replay record -o b.rply --script other.jsonl "${model[@]}"
replay inspect a.rply --commands | grep "cannot turn back"
replay synctest a.rply "${model[@]}"
drive 20 heading replay "${model[@]}"
