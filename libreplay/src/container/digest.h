#pragma once

#include "replay/bytes.h"
#include "replay/tick.h"

namespace replay {

/// A checksum of a sequence of values, the same on every machine.
class Digest {
 public:
  void add(Bytes bytes);
  void add(std::string_view text) { add(asBytes(text)); }
  void add(std::uint64_t number);
  void addCommand(Tick tick, std::string_view source, Bytes payload) {
    add(static_cast<std::uint64_t>(tick.value));
    add(source);
    add(payload);
  }

  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
};

}  // namespace replay
