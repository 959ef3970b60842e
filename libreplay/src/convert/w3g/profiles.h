#pragma once

// The lobby's Protocol Buffers records, from patch 1.32 on.

#include <map>
#include <string>

#include "replay/bytes.h"

namespace replay::w3g {

/// The players' whole account names by their ids. Malformed records are passed over, since export
/// keeps them as they are.
std::map<int, std::string> accountNamesIn(Bytes profiles);

}  // namespace replay::w3g
