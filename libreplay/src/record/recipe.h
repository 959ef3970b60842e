#pragma once

#include "record/ai_players.h"

namespace replay {

/// How to play anew a game that only AIs played. The replay's header has the seed and the config,
/// and its last tick has the recipe as an attachment.
struct Recipe {
  AiLineup lineup;
  RecorderOptions options{.waitsForKeyframes = true};  ///< Only hashes and keyframes are stored.
  std::string commandDigest;                           ///< AiPlayers::digest(), in hex.

  /// Throws Error (BadInput).
  static Recipe parse(Bytes attachment);
  /// Attaches the recipe of the game that `players` have recorded up to now.
  void attachTo(Recorder& recorder, const AiPlayers& players) const;
};

}  // namespace replay
