#pragma once

#include "fields/packer.h"

namespace replay::fields {

/// Reads JSON text or a packed value into an object of the packer's type. Empty text changes
/// nothing. Throws Error (BadInput), with the place, for a value that does not fit or cannot be
/// loaded. The object is then unchanged, unless the fault is a reference with no target or a
/// repeated key, which are found last. It is valid in either case.
void load(Packer& packer, Bytes json, void* object);

}  // namespace replay::fields
