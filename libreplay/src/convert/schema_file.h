#pragma once

#include <string>

#include "replay/schema.h"

namespace replay {

/// Compiles the struct that `FILE.capnp:Struct` names; `Outer.Inner` is one that is nested. The
/// words `json` and `raw` give the stock schemas. Throws Error (BadInput) with the place of a
/// fault.
Schema loadSchema(const std::string& fileAndStruct);

}  // namespace replay
