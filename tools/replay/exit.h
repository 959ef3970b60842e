#pragma once

#include "replay/error.h"

namespace replay::cli {

enum class Exit {
  Fine = 0,
  Failed = 1,   ///< A check failed, or the inputs differ.
  Trouble = 2,  ///< Usage, an unreadable or damaged file, a missing model, nothing to check.
  Lossy = 3,    ///< Done, but data was lost or the input was incomplete.
};

/// The status of a batch that had both.
inline Exit worse(Exit a, Exit b) {
  for (const Exit status : {Exit::Trouble, Exit::Failed, Exit::Lossy}) {
    if (a == status || b == status) return status;
  }
  return Exit::Fine;
}

inline Exit exitFor(ErrorCode code) {
  const bool modelFailed =
      code == ErrorCode::Diverged || code == ErrorCode::Crashed || code == ErrorCode::Timeout;
  return modelFailed ? Exit::Failed : Exit::Trouble;
}

}  // namespace replay::cli
