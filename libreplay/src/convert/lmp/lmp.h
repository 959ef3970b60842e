#pragma once

#include "convert/format.h"

namespace replay {

/// Doom and Heretic demos.
Format lmpFormat();

namespace lmp {

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report);

}  // namespace lmp
}  // namespace replay
