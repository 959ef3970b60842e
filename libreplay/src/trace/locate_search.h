#pragma once

// Searches memory for the fields of a state that has no description. A place is a candidate if its
// bytes fit the field. It is confirmed in a copy of the process, where changing it has to change
// the field in the state to match.

#include "os/process_copier.h"
#include "replay/model.h"
#include "trace/locate_image.h"
#include "trace/locate_state.h"

namespace replay {

/// A game's memory and its state, on one side of a tick.
struct GameMoment {
  MemoryImage memory;
  std::optional<Buffer> state;  ///< Unset if the moment is not known.
};

/// Gives the entries of `wanted` that have no address one, where it can. Each stands for the
/// scalars at its path, and those that are not found stay in the result with no address. `hints`
/// are tried first.
///
/// `model` stands at `now`, and `other` is the other side of the tick. Call this in a copy of the
/// process that `copier` has made. Throws Error for a path that is not well formed.
void searchForFields(Model& model, os::ProcessCopier& copier, const GameMoment& now,
                     const GameMoment& other, const FieldAddresses& hints, FieldAddresses& wanted);

}  // namespace replay
