#pragma once

// The man page and the shell completions, made from what the subcommands declare.

#include "cli/subcommand.h"

namespace replay::manual {

/// A subcommand with the arguments that it declares. Their `take` must not be called.
struct Topic : cli::Subcommand {
  std::vector<cli::Option> positionals;
  std::vector<cli::Option> options;
};

using Topics = std::vector<Topic>;

std::string manPage(const Topics& topics);
std::string bashCompletion(const Topics& topics);
std::string zshCompletion(const Topics& topics);
std::string fishCompletion(const Topics& topics);

}  // namespace replay::manual
