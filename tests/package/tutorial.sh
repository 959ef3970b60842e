#!/usr/bin/env bash
# `tutorial.sh SOURCE BUILD LANGUAGE` follows docs/tutorial-LANGUAGE.md, in a new home folder.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

page=$project/docs/tutorial-$3.md
export HOME=$work PYTHONDONTWRITEBYTECODE=1
git config --file ~/.gitconfig user.name Reader
git config --file ~/.gitconfig user.email reader@example.com
unset CMAKE_PREFIX_PATH PYTHONPATH REPLAY_LIBRARY
# Debian's Python, since a version manager's would look for itself in the home folder.
PATH=/usr/bin:$PATH

# The project is built already, so this takes up the page's set-up from the installation on.
cmake --install "$build" --prefix ~/.local >/dev/null
if [[ $3 == python ]]; then
  python3 -m venv --without-pip ~/replay-env
  mv ~/.local ~/release
  python3 -m pip --python ~/replay-env/bin/python install --quiet --no-index \
    ~/release/share/replay/bindings/python
fi
cd "$project"
eval "$(grep -E '^(export|mkdir) ' "$page")"
[[ $PWD == "$work"/* ]]
python3 "$project/tests/docs/follow_tutorial.py" "$page"
