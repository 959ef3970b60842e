#pragma once

#include "replay/failure.h"

namespace replay {

/// What happened, as a cause for people. It has neither the place nor the log.
std::string describe(const Failure& failure);

/// `text` with `N` for each number, id and address, and `PATH` for each path. A game puts those
/// into its own texts, such as "unit 17 has -3 health".
std::string withoutNumbers(std::string_view text);

/// describe(), with the place, and with `N` for each tick, id and hash. So the failures that one
/// bug causes in different replays get the same text.
std::string generalise(const Failure& failure);

}  // namespace replay
