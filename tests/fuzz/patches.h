#pragma once

#include "replay/bytes.h"

namespace replay::fuzz {

/// The input's first letter says what the rest is, whose parts are separated by two form feeds.
/// With `b` or `m` they are a state, and byte or message patches to apply to it in turn. With `r`,
/// `j` or `c` they are raw, JSON or Cap'n Proto views, which history has to give back. With `p`
/// they are the types of packed views, and then the data of each.
void usePatches(Bytes input);

}  // namespace replay::fuzz
