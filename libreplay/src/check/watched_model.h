#pragma once

#include "check/batch.h"
#include "replay/model.h"

namespace replay {

/// A new instance whose every call shows in `pulse`, so that a crash has a tick and a hang ends.
/// What it throws during a game becomes Error (Crashed).
std::unique_ptr<Model> createWatched(const ModelFactory& factory, Pulse& pulse);

struct ModelFacts {
  ModelInfo info;
  bool saves = false;  ///< And loads.
  bool hasOwnView = false;
};

/// Asks an instance in a process of its own. All but the info needs a game, started as `header`
/// says. Throws Error.
ModelFacts factsOf(const ModelFactory& factory, std::chrono::milliseconds timeout,
                   const Header* header = nullptr);

}  // namespace replay
