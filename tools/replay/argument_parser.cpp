// The only file that includes CLI11, which is slow to compile.

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/arguments.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::cli {
namespace {

void addOption(CLI::App& app, const Option& option) {
  if (option.value.empty()) {
    app.add_flag_callback(
        option.names, [&option] { option.take(""); }, option.help);
    return;
  }
  const CLI::callback_t takeAll = [&option](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) option.take(value);
    } catch (const Error& error) {
      throw error.at(option.names.substr(option.names.find(',') + 1));
    }
    return true;
  };
  CLI::Option* added = app.add_option(option.names, takeAll, option.help);
  added->type_name(option.isPositional() ? "" : option.value)->required(option.required);
  if (option.repeats) added->take_all();
  if (option.repeats && option.isPositional()) added->expected(1, -1)->allow_extra_args();
}

void refuseUnknown(const CLI::App& app) {
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (!word.starts_with('-') || word == "-") {
      throw Error(ErrorCode::BadInput, fmt::format("\"{}\" is one argument too many", word));
    }
    std::vector<std::string> known;
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    const std::string name = word.substr(0, word.find('='));
    const std::vector<std::string_view> choices(known.begin(), known.end());
    throw Error(ErrorCode::BadInput,
                fmt::format("there is no option {}; {}", name, suggestName(name, choices)));
  }
}

}  // namespace

std::optional<std::string> parseArguments(const Arguments& arguments, const std::string& call,
                                          std::string_view summary,
                                          std::vector<std::string> words) {
  CLI::App app(std::string(summary), call);
  app.allow_extras();
  // On Windows it would take a path such as /replays for an option.
  app.allow_windows_style_options(false);
  app.get_formatter()->label("REQUIRED", "");
  for (const Option& option : arguments.options()) addOption(app, option);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::ParseError& error) {
    refuseUnknown(app);
    throw Error(ErrorCode::BadInput, fmt::format("{}; see `{} --help`", error.what(), call));
  }
  refuseUnknown(app);
  return std::nullopt;
}

}  // namespace replay::cli
