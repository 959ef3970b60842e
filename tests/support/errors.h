#pragma once

#include <functional>
#include <stdexcept>

#include "replay/error.h"

namespace replay::test {

/// The Error that `action` throws. If there is none, the test fails.
inline Error errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("expected a replay::Error, but nothing was thrown");
}

inline std::string messageOf(const std::function<void()>& action) { return errorOf(action).what(); }

}  // namespace replay::test
