#!/usr/bin/env bash
# A slow check. The binding builds against .NET Standard 2.0 alone, that one assembly passes the tests
# on .NET 8, and the example's replays verify across runtimes. DOTNET_ROOT names the SDK.
# shellcheck source=tests/bindings/foreign_checks.sh
source "$(dirname "$0")/../foreign_checks.sh"

export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
PATH=$DOTNET_ROOT:$PATH
sdk=$(echo "$DOTNET_ROOT"/sdk/8.*)
compile() {
  dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -r:"$sdk/ref/netstandard.dll" \
    -langversion:7.3 -unsafe -optimize -warnaserror "$@"
}
# for_dotnet NAME OPTION...: builds NAME.dll, as a program.
for_dotnet() {
  compile -r:Replay.dll -out:"$1.dll" "${@:2}"
  echo '{"runtimeOptions":{"framework":{"name":"Microsoft.NETCore.App","version":"8.0.0"}}}' \
    >"$1.runtimeconfig.json"
}

# Span came with .NET Standard 2.1, so this shows that the reference is 2.0.
echo 'class Newer { void Use(System.Span<int> span) { } }' >Newer.cs
says 1 "'Span<>' does not exist" compile -target:library Newer.cs
compile -target:library -out:Replay.dll -recurse:"$project/libreplay/bindings/csharp/*.cs"

for_dotnet tests -nowarn:169,414,649 "$project"/tests/bindings/csharp/*.cs
python3 "$project/tests/bindings/csharp/doubles.py" >doubles.txt
cp "$project"/tests/bindings/csharp/*-0.2.0.rply .
# A short run would otherwise never reach the optimising compiler.
DOTNET_TieredCompilation=0 dotnet tests.dll

example=$project/tools/examples/csharp
for_dotnet pasture "$example"/*.cs
mkdir mono
mcs -unsafe -r:System.Numerics -out:mono/pasture.exe "$example"/*.cs \
  -recurse:"$project/libreplay/bindings/csharp/*.cs"
for _ in {1..400}; do echo d; done >keys
dotnet pasture.dll play dotnet.rply <keys
mono mono/pasture.exe play mono.rply <keys
cmp dotnet.rply mono.rply
# This state has blocks, whose tags and bytes must not depend on the runtime or the compiler.
mcs -unsafe -r:System.Numerics -nowarn:169,414,649 -out:mono/tests.exe "$project"/tests/bindings/csharp/*.cs \
  -recurse:"$project/libreplay/bindings/csharp/*.cs"
says 0 "ok, 400 ticks" replay verify zoo.rply --model "exec:mono mono/tests.exe serve-zoo"
says 0 "ok, 400 ticks" replay verify realm.rply --model "exec:mono mono/tests.exe serve-realm"
works_with_the_tools mono.rply "exec:dotnet pasture.dll serve"
