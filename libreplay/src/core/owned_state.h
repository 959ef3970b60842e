#pragma once

#include "replay/model.h"

namespace replay {

/// Returns what Model::saveIn or Model::viewIn gives, in a buffer of its own. It copies only a
/// state that is in the model's memory.
inline std::optional<Buffer> ownedState(Model& model,
                                        std::optional<Bytes> (Model::*borrow)(Buffer&)) {
  Buffer spare;
  const std::optional<Bytes> state = (model.*borrow)(spare);
  if (!state) return std::nullopt;
  const bool isSpare = state->data() == spare.data() && state->size() == spare.size();
  return isSpare ? std::move(spare) : toBuffer(*state);
}

}  // namespace replay
