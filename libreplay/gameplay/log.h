#pragma once

#include <string_view>

namespace replay::gameplay {

/// A service that the host passes to a model. This one, the default, discards everything.
class Log {
 public:
  virtual ~Log() = default;
  /// Lets a caller skip composing a line that nobody reads.
  [[nodiscard]] virtual bool enabled() const { return false; }
  virtual void write(std::string_view /*line*/) {}
};

}  // namespace replay::gameplay
