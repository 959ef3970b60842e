#pragma once

#include "cli/arguments.h"
#include "replay/model.h"

namespace replay::cli {

/// How a new game is set up.
struct NewGame {
  std::optional<std::uint64_t> seed;
  std::string configPath;
  std::optional<std::int64_t> workers;
  std::map<std::string, std::string> metadata;

  void declare(Arguments& arguments);
  [[nodiscard]] bool changesWorld() const { return seed || !configPath.empty() || workers; }

  /// Starts `model` from `base` with these options on top, and returns the header that says so.
  /// Throws Error, naming the config file where that is at fault. The config file replaces the
  /// config of `base`, or with `keepsBaseConfig` adds to it.
  [[nodiscard]] Header start(Model& model, const Header& base = {},
                             bool keepsBaseConfig = false) const;
};

}  // namespace replay::cli
