#pragma once

// Where a replay's bytes come from and go to, for those who need more than files.

#include <cstdint>
#include <optional>
#include <string>

#include "replay/bytes.h"

namespace replay {

/// Functions throw Error (Io) on failure.
class Input {
 public:
  virtual ~Input() = default;
  /// What messages call it.
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// Fills some of `buffer`, waiting if need be. Returns 0 only at the end.
  virtual std::size_t read(std::span<std::uint8_t> buffer) = 0;
  /// Nothing for a pipe or a socket, on which seek() is never called.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() { return std::nullopt; }
  virtual void seek(std::uint64_t /*offset*/) {}
};

/// Functions throw Error (Io) on failure.
class Output {
 public:
  virtual ~Output() = default;
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// Hands all of `bytes` on before it returns.
  virtual void write(Bytes bytes) = 0;
  /// Says that the output is whole. One destroyed without this call may be discarded.
  virtual void commit() {}
};

}  // namespace replay
