#!/usr/bin/env bash
# A program that does the tools' work through the library's public headers.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_package
build_with_cmake "$inputs/library"
cat >one.jsonl <<'END'
{"replay":{"model":"savings","commandSchema":"raw","ticks":3}}
{"tick":0,"hash":"01"}
{"tick":1,"hash":"02"}
{"tick":2,"hash":"03"}
END
sed 's/"03"/"04"/' one.jsonl >two.jsonl
out/client >said.txt
diff - said.txt <<'END'
ok
diverged at tick 0: the hash was 01, and is now 02
  a suspect, written in the divergent tick: bytes[0x0000]
clip: ok, 2 ticks
states differ at 2
END
