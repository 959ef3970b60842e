#include "cli/arguments.h"

#include <fmt/format.h>

#include <cmath>

#include "core/parse_number.h"
#include "replay/error.h"

namespace replay::cli {

std::uint64_t parseNumber(const std::string& text, std::uint64_t least, std::uint64_t most) {
  const std::optional<std::uint64_t> number = parseDecimal<std::uint64_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw Error(
      ErrorCode::BadInput,
      fmt::format("\"{}\" will not do; give a whole number from {} to {}", text, least, most));
}

std::chrono::milliseconds parseSeconds(const std::string& given) {
  const double seconds = parseDecimal<double>(given).value_or(-1);
  const bool isInRange = seconds >= 0 && seconds <= 1e6;  // False for NaN.
  if (!isInRange) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("\"{}\" is not a number of seconds; write one such as 30 or 0.5", given));
  }
  return std::chrono::milliseconds(static_cast<std::int64_t>(std::ceil(seconds * 1000)));
}

Option& Arguments::add(std::string_view names, std::string_view value, std::string_view help,
                       std::function<void(const std::string&)> take) {
  return options_.emplace_back(
      Option{std::string(names), std::string(value), std::string(help), std::move(take)});
}

Option& Arguments::flag(std::string_view names, bool& into, std::string_view help) {
  return add(names, "", help, [&into](const std::string&) { into = true; });
}

Option& Arguments::text(std::string_view names, std::string_view value, std::string& into,
                        std::string_view help) {
  return add(names, value, help, [&into](const std::string& given) {
    // Most likely an unset shell variable, which must not pass for the default.
    if (given.empty()) throw Error(ErrorCode::BadInput, "it is empty; give it a value");
    into = given;
  });
}

Option& Arguments::list(std::string_view names, std::string_view value,
                        std::vector<std::string>& into, std::string_view help) {
  Option& option =
      add(names, value, help, [&into](const std::string& given) { into.push_back(given); });
  option.repeats = true;
  return option;
}

void Arguments::collectInputs(std::vector<std::string>& files) {
  for (Option& option : options_) {
    const bool namesFile = option.value.starts_with("FILE") || option.value == "MODEL";
    if (!namesFile || option.isOutput) continue;
    const bool hasSuffix = option.value.starts_with("FILE:");
    option.take = [&files, hasSuffix, take = std::move(option.take)](const std::string& given) {
      take(given);
      files.push_back(hasSuffix ? given.substr(0, given.rfind(':')) : given);
    };
  }
}

void Arguments::collectNames(std::vector<std::string>& names) {
  for (Option& option : options_) {
    option.take = [&names, name = option.names,
                   take = std::move(option.take)](const std::string& given) {
      take(given);
      names.push_back(name);
    };
  }
}

}  // namespace replay::cli
