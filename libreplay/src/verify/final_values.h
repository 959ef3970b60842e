#pragma once

// The fields that a caller wants to know once a replay has been played.

#include <map>

#include "verify/result.h"

namespace replay {

class Members;

struct FinalValues {
  /// Reads each of `paths` in the model's current state.
  static FinalValues of(Model& model, std::span<const std::string> paths);

  std::map<std::string, std::string> json;  ///< By path.
  Message problem;                          ///< Why one is missing, if one is.
};

/// Writes the member `values`.
void listValues(Members& members, const std::map<std::string, std::string>& values);

}  // namespace replay
