#pragma once

// A demo's header as a replay's config, and back.

#include <optional>
#include <vector>

#include "core/buffered_input.h"
#include "replay/records.h"

namespace replay::lmp {

/// How a demo's tics are laid out.
struct Layout {
  bool heretic = false;
  bool longTics = false;
  bool buttonsFirst = false;
  bool dsda = false;
  bool fromKeyFrame = false;  ///< A saved game lies between the header and the first tic.
  std::vector<int> players;   ///< The numbers of the players in the game, counting from 0.
};

struct DemoHeader {
  Layout layout;
  Buffer bytes;
};

/// Where a DSDA header gives the offset of the end marker and the number of commands, big-endian.
constexpr std::size_t dsdaLengthsOffset = 8;
constexpr std::size_t dsdaLengthsBytes = 8;

/// Returns false for the earliest demos, which have no version to recognise.
bool hasSignature(BufferedInput& input);

/// Takes the header from `input`, and sets the config and the seed of `header`. `game` is "doom" or
/// "heretic" if the user said which; it counts only for a header with no version.
DemoHeader readHeader(BufferedInput& input, std::string_view game, Header& header);
/// Leaves a DSDA header's lengths zero.
DemoHeader writeHeader(const Header& header);

}  // namespace replay::lmp
