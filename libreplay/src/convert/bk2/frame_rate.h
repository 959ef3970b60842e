#pragma once

#include "convert/text_lines.h"
#include "replay/tick.h"

namespace replay::bk2 {

/// From the keys of Header.txt; unknown for a platform that is not listed.
TickRate frameRateOf(const Metadata& header);

}  // namespace replay::bk2
