#!/usr/bin/env bash
# The rollback game, as docs/rollback.md plays it.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_package
build_with_cmake "$examples/rollback" -DCMAKE_BUILD_TYPE=RelWithDebInfo
model=(--model out/scramble.so)
out/scramble 8 2 | grep -c "plays$" | grep -x 8
replay diff p*.rply
replay verify p*.rply "${model[@]}"
replay synctest p0.rply "${model[@]}"

rm p*.rply
out/scramble 4 1 '{"leak":true}' | grep -c "and a desync" | grep -x 4
expect_status 1 replay diff p*.rply "${model[@]}" >diff.txt
grep -F "3 groups; B parts from A at tick 162" diff.txt
grep -F "runners[2].coins: 2 -> 1" diff.txt
grep -F "Up to tick 162, the game reproduces B, and reproduces A only when its rollbacks are played too" diff.txt
expect_status 1 replay verify p1.rply "${model[@]}"
replay verify p1.rply --as-played "${model[@]}"
expect_status 1 replay synctest p0.rply --check mispredict "${model[@]}"
expect_status 1 replay blame p1.rply "${model[@]}" >blame.txt
grep -F "scramble.h:112 in Scramble::collect" blame.txt
