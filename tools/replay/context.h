#pragma once

#include <functional>
#include <vector>

#include "cli/console.h"
#include "cli/exit.h"
#include "replay/model.h"
#include "replay/stream.h"

namespace replay::cli {

/// What every subcommand is given.
struct Context {
  std::string program;  ///< Its name, for commands that the user is told to run.
  std::vector<ModelFactory> builtInModels;
  Console console;
  bool json = false;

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

/// Runs `work`, and turns what a model or the standard library throws into an Error too.
std::optional<Error> errorFrom(const std::function<void()>& work);

}  // namespace replay::cli
