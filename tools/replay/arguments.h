#pragma once

// A subcommand's arguments as plain data, from which the parser, the help, the man page and the
// shell completions are all made.

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace replay::cli {

struct ReportForm;

struct Option {
  std::string names;  ///< Such as "-o,--output"; with no dash it is positional.
  std::string value;  ///< What the help calls its value; empty for a flag.
  std::string help;
  /// Throws Error (BadInput) for a value that it cannot use.
  std::function<void(const std::string&)> take;
  bool repeats = false;
  bool required = false;
  bool isOutput = false;
  const ReportForm* report = nullptr;  ///< Set if the option names a report of the run.

  [[nodiscard]] bool isPositional() const { return !names.starts_with('-'); }
};

/// Decimal digits only, so `010` is ten. Throws Error (BadInput).
std::uint64_t parseNumber(const std::string& text, std::uint64_t least, std::uint64_t most);
/// A number such as 30 or 0.5. Throws Error (BadInput).
std::chrono::milliseconds parseSeconds(const std::string& given);

/// Each function borrows the variable that it fills.
class Arguments {
 public:
  Option& add(std::string_view names, std::string_view value, std::string_view help,
              std::function<void(const std::string&)> take);
  Option& flag(std::string_view names, bool& into, std::string_view help);
  Option& text(std::string_view names, std::string_view value, std::string& into,
               std::string_view help);
  Option& list(std::string_view names, std::string_view value, std::vector<std::string>& into,
               std::string_view help);
  /// `into` is an integer, or an optional one.
  template <typename Number>
  Option& number(std::string_view names, Number& into, std::uint64_t least, std::uint64_t most,
                 std::string_view help) {
    return add(names, "N", help, [&into, least, most](const std::string& given) {
      into = parseNumber(given, least, most);
    });
  }

  /// From now on, `files` gains each file that an option names as an input.
  void collectInputs(std::vector<std::string>& files);
  /// From now on, `names` gains those of each option that is given.
  void collectNames(std::vector<std::string>& names);

  [[nodiscard]] const std::deque<Option>& options() const { return options_; }

 private:
  std::deque<Option> options_;
};

/// Fills the options' variables from `words`, or returns the help if that was asked for. `call` is
/// such as "replay diff". Throws Error (BadInput).
std::optional<std::string> parseArguments(const Arguments& arguments, const std::string& call,
                                          std::string_view summary, std::vector<std::string> words);

}  // namespace replay::cli
