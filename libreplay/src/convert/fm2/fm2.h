#pragma once

#include "convert/format.h"

namespace replay {

/// FCEUX movies.
Format fm2Format();

namespace fm2 {

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report);

}  // namespace fm2
}  // namespace replay
