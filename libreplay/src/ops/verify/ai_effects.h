#pragma once

// Finds out whether a replay diverges because an AI changed the game's state as it was recorded.

#include "verify/result.h"

namespace replay {

/// Plays a replay that AIs took part in once more, and lets them think before each tick. Their
/// commands are dropped. If the game then gets past the divergence, `diverged` says so.
void explainByAis(CheckResult& diverged, const std::function<std::unique_ptr<RecordReader>()>& open,
                  const ModelFactory& game, const PlaybackOptions& options);

}  // namespace replay
