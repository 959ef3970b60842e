#!/usr/bin/env bash
# The C# example records, verifies, and has a planted bug found.
# shellcheck source=tests/bindings/csharp/common.sh
source "$(dirname "$0")/common.sh"

example=$project/tools/examples/csharp
(($(wc -l <"$example/Program.cs") <= 30))
compile -r:Replay.dll -out:pasture.exe "$example"/*.cs
for _ in {1..400}; do echo d; done | mono pasture.exe play pasture.rply
says 0 "ok" mono pasture.exe verify pasture.rply
says 0 "ok" mono pasture.exe verify "$project/tests/bindings/csharp/pasture-0.2.0.rply"
works_with_the_tools pasture.rply "exec:mono pasture.exe serve"
draws '{"shape":"circle","x":-0.5,"y":9.5,"color":"#774411","label":"dog"}' "exec:mono pasture.exe serve"

# with_change NEW: builds buggy.exe, which does that in place of scoring.
with_change() {
  sed "s/world.Score += 10/$1/" "$example/Pasture.cs" >Buggy.cs
  compile -r:Replay.dll -nowarn:649 -out:buggy.exe Buggy.cs "$example/Program.cs"
}
with_change 'world.Score += 11'
finds_the_bug pasture.rply "exec:mono buggy.exe serve"
says 1 "score" mono buggy.exe verify pasture.rply

with_change 'world.Flock.RemoveAt(99)'
says 1 ArgumentOutOfRangeException replay verify pasture.rply --model "exec:mono buggy.exe serve"
grep -qF "tick $(first_marker pasture.rply)" said
grep -qF "Pasture.Step" said

names_unfit_libraries mono pasture.exe verify pasture.rply
unpack_like_a_release csharp Replay.dll pasture.exe
says 0 "ok" env -u REPLAY_LIBRARY mono release/bindings/csharp/pasture.exe verify pasture.rply
