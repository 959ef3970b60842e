#pragma once

#include "fields/addresses.h"
#include "fields/packer.h"

namespace replay::fields {

/// Where the fields at `paths` are in `object`. An object or a list stands for the scalars in it,
/// and for the count, link or pointer that holds it; so does one that is missing. Throws Error
/// (BadInput) if a path is not well formed, or if the object does not fit its description.
FieldAddresses locate(Packer& packer, const void* object, const std::vector<std::string>& paths);

}  // namespace replay::fields
