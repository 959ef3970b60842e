# shellcheck shell=bash

# start_wine FOLDER: starts a Wine of its own there, which ends with the calling script.
start_wine() {
  # Without the overrides, Wine would offer downloads, and start a debugger at each crash.
  export WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winedbg.exe=d' LC_ALL=C.UTF-8
  mkdir -p "$WINEPREFIX"
  # A server that stays spares each program seconds of start-up.
  wineserver --kill || true
  wineserver --persistent
  trap 'wineserver --kill' EXIT
  wineboot --init >/dev/null 2>&1
}
