#pragma once

// The man page and the shell completions, made from what the subcommands declare.

#include <string>
#include <vector>

namespace replay::manual {

struct Flag {
  std::vector<std::string> names;  ///< With their dashes; none for a positional argument.
  std::string value;               ///< Empty if it takes none.
  std::string help;
  bool repeats = false;
  bool required = false;

  [[nodiscard]] bool takesPath() const;
};

struct Topic {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Flag> positionals;
  std::vector<Flag> options;
};

using Topics = std::vector<Topic>;

/// `text` with a backslash before each of `special`.
std::string escaped(std::string_view text, std::string_view special);

std::string manPage(const Topics& topics);
std::string bashCompletion(const Topics& topics);
std::string zshCompletion(const Topics& topics);
std::string fishCompletion(const Topics& topics);

}  // namespace replay::manual
