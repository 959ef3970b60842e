#!/usr/bin/env bash
# Games in C and C++ that are built with a compiler and pkg-config alone.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

# compile COMPILER MODULE ARGUMENT...
compile() {
  local flags
  read -ra flags <<<"${CXXFLAGS:-} $(pkg-config --cflags --libs "$2")"
  "$1" "${@:3}" "${flags[@]}"
}

install_package
compile cc replay-c -std=c99 -Wall -Wextra -pedantic -Werror "$inputs/games/record.c" -o in_c
LD_LIBRARY_PATH=$(pkg-config --variable=libdir replay-c) ./in_c
compile c++ replay -std=c++20 "$inputs/games/record.cpp" -o in_cpp
./in_cpp
replay diff from_c.rply from_cpp.rply
compile c++ replay-cli -std=c++20 "$inputs/games/tools.cpp" -o tools
./tools inspect from_c.rply
# It linked although the colony is not in the package.
[[ -z $(find "$work/prefix" -name 'libreplay_colony*') ]]
