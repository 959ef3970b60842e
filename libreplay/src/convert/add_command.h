#pragma once

#include <array>

#include "container/tick_buffer.h"
#include "replay/capnp.h"

namespace replay {

/// Adds a small pointer-free `Struct` to `tick`, without allocating. `fill` gets its builder.
template <typename Struct, typename Fill>
void addCommand(TickBuffer& tick, SourceId source, const Fill& fill) {
  std::array<std::uint64_t, 8> words{};
  capnp::FlatMessageBuilder message(
      kj::arrayPtr(reinterpret_cast<capnp::word*>(words.data()), words.size()));
  fill(message.initRoot<Struct>());
  const auto bytes = message.getSegmentsForOutput()[0].asBytes();
  tick.addCommand(source, {bytes.begin(), bytes.size()});
}

}  // namespace replay
