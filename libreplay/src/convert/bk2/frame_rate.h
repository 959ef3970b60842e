#pragma once

#include "convert/text_lines.h"
#include "replay/tick.h"

namespace replay::bk2 {

/// Keys of Header.txt that give the movie's length, which only the emulator can work out again.
constexpr const char* lengthKeys[] = {"CycleCount", "VBlankCount"};

/// Returns the frame rate for a log of `frames` lines, from the keys of Header.txt. If those give
/// the movie's length, its frames vary in duration, and the result is their average rate. Pass 0
/// for `frames` if it is unknown.
TickRate frameRateOf(const Metadata& header, std::uint64_t frames);

}  // namespace replay::bk2
