#pragma once

#include "trace/locate_image.h"
#include "trace/locate_state.h"

namespace replay {

/// Places in memory that suggest that a field is near, such as those of its neighbours' values.
class Clues {
 public:
  /// How far from a clue a field is looked for.
  static constexpr std::size_t reach = 320;

  /// Adds a place that is known to hold a neighbour.
  void addNeighbour(std::uintptr_t address);
  /// Adds the places in those blocks that hold rare values of `runs`, alone or side by side.
  void addValues(const MemoryImage& image, std::span<const MemoryImage::Block> blocks,
                 const std::vector<std::vector<std::string>>& runs);

  /// It is higher the more clues are near, and the rarer they are.
  [[nodiscard]] double scoreOf(std::uintptr_t address) const;
  /// The places of the best clues, no two of which are close together.
  [[nodiscard]] std::vector<std::uintptr_t> best(std::size_t most) const;

 private:
  struct Clue {
    std::uintptr_t address = 0;
    std::size_t source = 0;  ///< Of the clues with one source, only the nearest counts.
    double weight = 0;
  };

  std::vector<Clue> clues_;  // In the order of their addresses.
  std::size_t sources_ = 0;
};

/// The addresses at which those blocks hold each pattern, found in one pass. A pattern that is too
/// common, or nearly all zeros, gets none.
std::vector<std::vector<std::uintptr_t>> findPatterns(const MemoryImage& image,
                                                      std::span<const MemoryImage::Block> blocks,
                                                      const std::vector<std::string>& patterns);

}  // namespace replay
