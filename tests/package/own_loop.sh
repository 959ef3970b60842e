#!/usr/bin/env bash
# The C++ game: as a program of its own, as a plug-in, and linked with the command line.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_package
build_with_cmake "$examples/own_loop"
printf '0\n\n3\n12\ndump 500\n' | out/lander a.rply 7 | tail -n 1
printf '0\n\n2\n12\ndump 500\n' | out/lander b.rply 7 | tail -n 1
# On a full disk the flight goes on to its end, and then the cause is named.
{ out/lander /dev/full 7 </dev/null 2>&1 || true; } | tail -n 2 >full.txt
grep -E "Landed|Crashed" full.txt
grep "free some space" full.txt
replay inspect a.rply --commands | grep "the throttle goes up to 9"
mkdir replays
cp a.rply b.rply replays
out/lander-tests
head -c 700 a.rply >replays/cut.rply
expect_status 1 out/lander-tests >tests.txt
grep "cut.rply" tests.txt
drive 20 throttle out/lander-replay
drive 20 throttle replay --model out/lander.so
replay synctest a.rply --model out/lander.so
replay verify a.rply --model 'exec:out/lander-replay host'
replay host --model out/lander.so <<<$'{"op":"start","seed":7}\n{"op":"draw"}' | grep "the lander"
