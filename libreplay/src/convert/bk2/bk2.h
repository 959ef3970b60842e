#pragma once

#include "convert/format.h"

namespace replay {

/// BizHawk movies.
Format bk2Format();

namespace bk2 {

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report);

}  // namespace bk2
}  // namespace replay
