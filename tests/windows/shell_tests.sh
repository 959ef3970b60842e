#!/usr/bin/env bash
# Runs a Linux test program so that the commands it types start the Windows programs.
# Usage: shell_tests.sh WINDOWS_BIN TEST_PROGRAM [ARGUMENT...]
set -euo pipefail

REPLAY_TESTED_PROGRAMS=$(mktemp -d)
export REPLAY_TESTED_PROGRAMS
trap 'rm -rf "$REPLAY_TESTED_PROGRAMS"' EXIT
for name in replay faulty-game; do
  printf '#!/usr/bin/env bash\nexec wine %q "$@"\n' "$1/$name.exe" >"$REPLAY_TESTED_PROGRAMS/$name"
  chmod +x "$REPLAY_TESTED_PROGRAMS/$name"
done
WINEPATH=Z:${1//\//\\} "${@:2}"
