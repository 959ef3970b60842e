#pragma once

#include "convert/text_lines.h"
#include "replay/tick.h"

namespace replay::bk2 {

/// Keys of Header.txt that give the movie's length, which only the emulator can work out again.
constexpr const char* lengthKeys[] = {"CycleCount", "VBlankCount"};

/// The rate of a log of `frames` lines, from the keys of Header.txt. Where they give the movie's
/// length, its lines differ in length, and this is their average rate. `frames` is 0 if not known.
TickRate frameRateOf(const Metadata& header, std::uint64_t frames);

}  // namespace replay::bk2
