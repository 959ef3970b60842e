#!/usr/bin/env bash
# The C# binding, under Mono.
# shellcheck source=tests/bindings/csharp/common.sh
source "$(dirname "$0")/common.sh"

tests=$project/tests/bindings/csharp
# Some fields are used only through reflection.
compile -r:Replay.dll -nowarn:169,414,649 -out:tests.exe "$tests"/*.cs
python3 "$tests/doubles.py" >doubles.txt
cp "$tests"/*-0.2.0.rply .
mono tests.exe
says 1 "no such sprite" mono tests.exe throw
says 3 "crashed: System.InvalidOperationException: no such sprite (tick 0)" replay inspect unhandled.rply
mono tests.exe drop
says 3 "incomplete" replay verify unloaded.rply --model "exec:mono tests.exe serve-noisily"
# A player that Unity has built keeps the library apart, under a name with no version.
mkdir -p Data/Managed Data/Plugins
cp tests.exe Replay.dll Data/Managed
cp "$REPLAY_LIBRARY" Data/Plugins/libreplay_c.so
says 0 "ok, 400 ticks" replay verify plain.rply --model "exec:REPLAY_LIBRARY= mono Data/Managed/tests.exe serve-noisily"
mono tests.exe layouts >layouts.c
agrees_with_header layouts.c

says 0 "ok, 400 ticks" replay verify plain.rply --model "exec:mono tests.exe serve-noisily"
works_with_the_tools zoo-0.2.0.rply "exec:mono tests.exe serve-zoo"
rm clip.rply
works_with_the_tools zoo.rply "exec:mono tests.exe serve-zoo"
says 0 "ok" replay verify zoo.rply --every-keyframe --model "exec:mono tests.exe serve-zoo"
rm clip.rply
works_with_the_tools realm.rply "exec:mono tests.exe serve-realm"
# The state changed before Finish, and the view that was hashed would lose its order in a load.
says 2 "there is no save" replay state ended.rply --stored --save saved.rply
draws '{}' "exec:mono tests.exe serve-noisily"

# A game that has gained a subclass and an enum member still plays its replays.
sed 's/Asleep }/Asleep, Ill = 9 }\n    private sealed class Ant : Animal { public Animal Queen; }/' "$tests/Zoo.cs" >Grown.cs
grep -q Queen Grown.cs
echo 'class Served { static void Main() => Replay.Host.Serve(new Zoo()); }' >>Grown.cs
compile -r:Replay.dll -nowarn:649 -out:grown.exe Grown.cs
says 0 "ok, 400 ticks" replay verify zoo.rply --model "exec:mono grown.exe"

# Two builds are compared by their notes, and the runtime is never traced as native code.
sed 's/roll > 5/roll > 4/' "$tests/dice/Dice.cs" >Changed.cs
compile -debug -r:Replay.dll -out:dice.exe "$tests/dice/Dice.cs"
compile -debug -r:Replay.dll -out:changed.exe Changed.cs
replay record -o dice.rply --ticks 50 --model "exec:mono dice.exe"
blamed=(replay blame dice.rply --model "exec:mono --debug changed.exe" --against "exec:mono --debug dice.exe")
says 1 "Changed.cs:$(grep -n 'the second roll' Changed.cs | cut -d: -f1) in Dice.Step" "${blamed[@]}"
says 1 "A C# game is traced only through its notes" "${blamed[@]}"

# An exception has the stack of its throw, also if Mono makes it from a fault.
sed '/the second roll/i System.Action lose = () => ((string)null).Trim(); lose();' "$tests/dice/Dice.cs" >Lost.cs
compile -debug -r:Replay.dll -nowarn:1720 -out:lost.exe Lost.cs
says 1 "Lost.cs:$(grep -n 'lose()' Lost.cs | cut -d: -f1) in Dice.Step" replay verify dice.rply --model "exec:mono --debug lost.exe"
says 1 '"group":"crashed: an exception in Dice.Step' replay verify dice.rply --model "exec:mono lost.exe" --json
