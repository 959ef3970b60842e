#pragma once

#include "replay/model.h"

namespace replay {

/// How a new game is set up.
struct NewGame {
  std::optional<std::uint64_t> seed;
  std::string configPath;
  std::optional<std::int64_t> workers;
  std::map<std::string, std::string> metadata;

  [[nodiscard]] bool changesWorld() const { return seed || !configPath.empty() || workers; }

  /// Starts `model` from `base` with these options on top, and returns the header that says so.
  /// Throws Error, naming the config file where that is at fault. The config file replaces the
  /// config of `base`, or with `keepsBaseConfig` adds to it.
  [[nodiscard]] Header start(Model& model, const Header& base = {},
                             bool keepsBaseConfig = false) const;
};

/// The config in a file. JSON comes back compact, so that how it was saved makes no difference.
/// Throws Error (BadInput) if the file is blank.
std::string readConfig(const std::string& path);

}  // namespace replay
