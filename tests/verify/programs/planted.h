#pragma once

#include "replay/model.h"

namespace replay::test {

/// A change to one thing that the game gives, in the ticks `from` to `to`.
struct Plant {
  std::string kind;
  std::int64_t from = 0;
  std::int64_t to = 0;
  int hashBits = 64;

  /// Reads `KIND FROM TO` from the variable PLANT, and the width of the hash from HASH_BITS.
  static Plant fromEnvironment();
};

/// A small game that gives every sort of record in every tick. planted.py is the same game.
std::unique_ptr<Model> plantedGame(const Plant& plant);

}  // namespace replay::test
