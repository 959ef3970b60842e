#pragma once

#include "convert/format.h"

namespace replay {

/// The commands.txt of a 0 A.D. match.
Format zeroAdFormat();

namespace zero_ad {

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report);

}  // namespace zero_ad
}  // namespace replay
