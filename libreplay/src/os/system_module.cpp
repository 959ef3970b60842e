#include "os/system_module.h"

#include <initializer_list>

namespace replay::os {

bool isSystemModule(std::string_view path) {
  const std::size_t nameStart = path.rfind('/') + 1;
  for (const std::string_view start :
       {"libreplay_c.", "libc.so",      "libc-2.",    "libm.so",    "libm-2.",    "libpthread",
        "libstdc++.",   "libc++.",      "libc++abi.", "libgcc_s.",  "libasan.",   "libubsan.",
        "libtsan.",     "libclang_rt.", "ld-linux",   "linux-vdso", "libffi.",    "libpython",
        "python3",      "libluajit",    "luajit",     "mono-sgen",  "libcoreclr."}) {
    if (path.substr(nameStart).starts_with(start)) return true;
  }
  // A game that is installed has a folder of its own below these, as libretro's cores do.
  std::string_view folder = path.substr(0, nameStart);
  if (folder.starts_with("/usr/")) folder.remove_prefix(4);
  const bool isForOneProcessor = folder.starts_with("/lib/") && folder.ends_with("-linux-gnu/");
  return folder == "/lib/" || folder == "/lib64/" || isForOneProcessor ||
         folder.ends_with("/lib-dynload/");
}

}  // namespace replay::os
