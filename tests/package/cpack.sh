#!/usr/bin/env bash
# The tarball and the Debian package hold a working program and all that goes with it.
# shellcheck source=tests/package/common.sh
source "$(dirname "$0")/common.sh"

cpack --config "$build/CPackConfig.cmake" -B packages >/dev/null
mkdir tarball
tar -xf packages/*.tar.gz -C tarball --strip-components=1
dpkg-deb --extract packages/*.deb deb
dpkg-deb --field packages/*.deb Depends | grep libcapnp

for root in tarball deb/usr; do
  ls "$root"/include/replay/{replay,recorder}.h "$root"/lib*/{libreplay_sim.a,libreplay_c.so.1} \
    "$root"/lib*/cmake/replay/replay-config.cmake "$root"/share/replay/formats/replay.capnp \
    "$root"/share/man/man1/replay.1 >/dev/null
  "$root/bin/replay" record -o - --ticks 10 | "$root/bin/replay" verify -
done
