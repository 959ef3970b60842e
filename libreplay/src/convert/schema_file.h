#pragma once

#include <span>
#include <string>

#include "replay/schema.h"

namespace replay {

/// Compiles the struct that `FILE.capnp:Struct` names; `Outer.Inner` is one that is nested. The
/// words `json` and `raw` give the stock schemas. Throws Error (BadInput) with the place of a
/// fault.
/// Imports that start with a slash are looked for in `importFolders`, then beside the file, then
/// among Cap'n Proto's own schemas.
Schema loadSchema(const std::string& fileAndStruct,
                  std::span<const std::string> importFolders = {});

}  // namespace replay
