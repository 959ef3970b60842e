# shellcheck shell=bash
# shellcheck source=tests/bindings/foreign_checks.sh
source "$(dirname "$0")/../foreign_checks.sh"

compile() { mcs -unsafe -optimize -warn:4 -warnaserror "$@"; }

compile -target:library -r:System.Numerics -doc:Replay.xml -out:Replay.dll \
  -recurse:"$project/libreplay/bindings/csharp/*.cs"
