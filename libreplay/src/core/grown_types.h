#pragma once

#include "replay/bytes.h"

namespace replay::packed {

enum class Gains { Tags, TagsAndEnumNames };

/// Whether two packed values have the same data, and the types of `now` have at most gained on
/// those of `was`. Throws Error (BadInput) if either has types that are no JSON.
bool differOnlyByGains(Bytes was, Bytes now, Gains gains);

}  // namespace replay::packed
