#pragma once

#include <memory>

#include "cli/arguments.h"
#include "cli/context.h"

namespace replay::cli {

/// One run of a subcommand: it parses, calls the library and prints.
class Action {
 public:
  virtual ~Action() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// May throw Error, which ends the program.
  virtual Exit run(Context& context) = 0;
  /// The program's status after `error`. `words` is the command line, which may not have parsed.
  [[nodiscard]] virtual Exit statusAfter(const Error& error,
                                         std::span<const std::string> /*words*/) const {
    return exitFor(error.code());
  }
};

struct Subcommand {
  std::string_view name;
  std::string_view summary;
  /// What follows the program's name, a call each.
  std::vector<std::string_view> examples;
  std::unique_ptr<Action> (*create)() = nullptr;
  bool hasJson = true;
};

template <typename SomeAction>
std::unique_ptr<Action> createAction() {
  return std::make_unique<SomeAction>();
}

/// The subcommands for one job, under a heading of the help.
struct SubcommandGroup {
  std::string_view job;
  std::vector<Subcommand> subcommands;
};

/// Both are in the order of the help.
std::vector<SubcommandGroup> subcommandsByJob();
std::vector<Subcommand> allSubcommands();

/// The arguments of `action`, and --json, which sets `json`, if the subcommand has it.
Arguments argumentsOf(const Subcommand& subcommand, Action& action, bool& json);

}  // namespace replay::cli
