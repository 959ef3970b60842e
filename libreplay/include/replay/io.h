#pragma once

// Implement these interfaces to read or write a replay somewhere other than in a file.

#include <cstdint>
#include <optional>
#include <string>

#include "replay/bytes.h"

namespace replay {

/// A source of bytes. Its functions throw Error (Io) on failure.
class Input {
 public:
  virtual ~Input() = default;
  /// The name that error messages use for this input.
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// Reads into `buffer`, waiting for data if there is none yet. Returns the number of bytes read,
  /// which is 0 only at the end of the input.
  virtual std::size_t read(std::span<std::uint8_t> buffer) = 0;
  /// The size in bytes. A pipe or a socket returns no value, and seek() is then never called.
  [[nodiscard]] virtual std::optional<std::uint64_t> size() { return std::nullopt; }
  virtual void seek(std::uint64_t /*offset*/) {}
};

/// A destination for bytes. Its functions throw Error (Io) on failure.
class Output {
 public:
  virtual ~Output() = default;
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// Writes all of `bytes` before it returns, and keeps none in a buffer.
  virtual void write(Bytes bytes) = 0;
  /// Marks the output as complete. An Output that is destroyed without this call may discard what
  /// was written to it.
  virtual void commit() {}
};

}  // namespace replay
