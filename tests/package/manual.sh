#!/usr/bin/env bash
# The man page and the completions know the program's subcommands and options.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

install_package
share=$work/prefix/share
groff -man -ww -Tascii -P-cbou "$share/man/man1/replay.1" >page.txt 2>warnings.txt
[[ ! -s warnings.txt ]]
for subcommand in $(replay --help | sed -n '/^Usage/,/^Examples/s/^  \([a-z]*\) .*/\1/p'); do
  grep -q "^   replay $subcommand" page.txt
done
grep -q -- "--keyframe-interval N" page.txt

# shellcheck disable=SC1091
source "$share/bash-completion/completions/replay"
in_bash() {
  COMP_WORDS=(replay "$@") COMP_CWORD=$#
  _replay
  echo "${COMPREPLY[*]}"
}
[[ $(in_bash tru) == truncate ]]
[[ $(in_bash verify --time) == --timeout ]]

HOME=$work fish -c "source $share/fish/vendor_completions.d/replay.fish
  complete -C 'replay verify --time'" | grep -- ^--timeout

zsh -fc "_arguments() { print -l -- \$@; }; words=(replay verify --t); CURRENT=3
  source $share/zsh/vendor-completions/_replay" | grep -- '^--timeout\['
