#pragma once

#include "replay/model.h"

namespace replay::bench {

/// A game whose state is as large as its config says, such as {"kilobytes":10000}. In 300 ticks it
/// flips a bit in about 7% of its 64-bit words, scattered all over. A command flips one more.
ModelFactory largeGame();

}  // namespace replay::bench
