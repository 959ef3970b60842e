#pragma once

#include <stdexcept>
#include <string>

namespace replay {

enum class ErrorCode {
  Io,            ///< The operating system failed to read, write or start something.
  Corrupt,       ///< A file is damaged.
  Incomplete,    ///< A file is cut off before the end of its header, so nothing can be read.
  BadInput,      ///< Some text, a payload or an argument is invalid.
  Unsupported,   ///< An unknown format, a newer version, or a feature a model or format lacks.
  Incompatible,  ///< The model is not the one that the replay was recorded for.
  OutOfRange,    ///< A tick lies outside the replay.
  Limit,         ///< The input exceeds one of the limits in the format's specification.
  Diverged,      ///< A state was needed, but the model does not reproduce the recorded hashes.
  Crashed,       ///< A model's process died or broke its protocol.
  Timeout,       ///< A model's process did not answer in time.
};

/// The library's only exception type. Its message is one line: file, place, cause and remedy.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const { return code_; }

  /// The same error with `place` (a file, a line, a tick) put before its message.
  [[nodiscard]] Error at(const std::string& place) const { return {code_, place + ": " + what()}; }

 private:
  ErrorCode code_;
};

}  // namespace replay
