#pragma once

#include "colony/slots.h"

namespace replay::colony {

/// Gives the bytes that writeState() does, for a caller that wants them in every tick. It keeps
/// each object's encoding, and renews only those that the tick changed.
class StateWriter {
 public:
  StateWriter();
  ~StateWriter();

  /// The result lasts until the next call.
  Bytes write(const World& world, const Slots& slots);
  /// Call this when the world is replaced, or is edited outside a tick.
  void forget();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay::colony
