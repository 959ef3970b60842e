#pragma once

#include <kj/exception.h>

#include <optional>
#include <string>

#include "replay/error.h"

namespace replay {

/// Runs `work`, and gives the message of whatever it throws: no exception may cross into C, or
/// into another process.
template <typename Work>
std::optional<std::string> failureOf(Work work) noexcept {
  try {
    work();
    return std::nullopt;
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (const kj::Exception& exception) {
    return exception.getDescription().cStr();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

}  // namespace replay
