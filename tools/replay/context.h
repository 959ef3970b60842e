#pragma once

#include <functional>
#include <vector>

#include "cli/console.h"
#include "cli/exit.h"
#include "core/error_from.h"
#include "replay/model.h"
#include "replay/stream.h"

namespace replay::cli {

class Reports;

/// What every subcommand is given.
struct Context {
  std::string program;  ///< Its name, for commands that the user is told to run.
  std::vector<ModelFactory> builtInModels;
  Console console;
  bool json = false;
  std::string invocation;  ///< As it was typed, for commands that must run as they are printed.
  std::vector<std::string> inputs;  ///< Those that arguments name, but for lists of replays.
  Reports* reports = nullptr;       ///< It is set while a subcommand runs.

  /// Null if there is none of that name.
  [[nodiscard]] const ModelFactory* builtIn(std::string_view name) const;

  /// Runs `work`. Whatever it throws is reported as the failure of `file`, so a batch can go on.
  Exit onInput(const std::string& file, const std::function<Exit()>& work);
  Exit fail(const std::string& file, const Error& error);

  /// Says that `file` is cut off, unless it is `complete`.
  Exit noteIfIncomplete(const std::string& file, bool complete);
  /// For a copy of a replay that ended so: also says which blocks it went without.
  Exit noteLosses(const std::string& file, const Ending& ending);
};

}  // namespace replay::cli
