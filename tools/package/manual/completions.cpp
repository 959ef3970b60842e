#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "manual.h"

namespace replay::manual {
namespace {

std::vector<std::string> namesOf(const cli::Option& option) {
  const std::size_t comma = option.names.find(',');
  if (comma == std::string::npos) return {option.names};
  return {option.names.substr(0, comma), option.names.substr(comma + 1)};
}

bool takesPath(const cli::Option& option) {
  return std::ranges::any_of(std::array{"FILE", "FOLDER", "PATH", "MODEL"}, [&](const char* word) {
    return option.value.find(word) != std::string::npos;
  });
}

/// `text` with a backslash before each of `special`. The backslash itself has to come first.
std::string escaped(std::string text, std::string_view special) {
  for (const char each : special) replaceAll(text, {&each, 1}, std::string{'\\', each});
  return text;
}

/// For a POSIX shell.
std::string quotedForShell(std::string text) {
  replaceAll(text, "'", R"('\'')");
  return "'" + text + "'";
}

std::string zshSpecification(const cli::Option& flag, const std::string& name) {
  std::string text =
      fmt::format("{}{}[{}]", flag.repeats ? "*" : "", name, escaped(flag.help, "\\[]"));
  if (!flag.value.empty()) {
    text += fmt::format(":{}:{}", escaped(flag.value, ":"), takesPath(flag) ? "_files" : " ");
  }
  return quotedForShell(text);
}

}  // namespace

std::string bashCompletion(const Topics& topics) {
  std::string subcommands;
  std::string cases;
  for (const Topic& topic : topics) {
    subcommands += fmt::format("{} ", topic.name);
    cases += fmt::format("    {}) words='", topic.name);
    for (const cli::Option& flag : topic.options)
      cases += fmt::format("{} ", fmt::join(namesOf(flag), " "));
    cases += "--help' ;;\n";
  }
  return fmt::format(R"(# shellcheck shell=bash
_replay() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)) || [[ ${{COMP_WORDS[1]}} == help ]]; then
    words='{}help --help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _replay replay
)",
                     subcommands, cases);
}

std::string zshCompletion(const Topics& topics) {
  std::string subcommands;
  std::string cases;
  for (const Topic& topic : topics) {
    subcommands +=
        fmt::format("    {}\n", quotedForShell(fmt::format("{}:{}", topic.name, topic.summary)));
    cases += fmt::format("  {})\n    _arguments \\\n", topic.name);
    for (const cli::Option& flag : topic.options) {
      for (const std::string& name : namesOf(flag)) {
        cases += fmt::format("      {} \\\n", zshSpecification(flag, name));
      }
    }
    cases += "      '--help[Show the options, with examples]' '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef replay
if ((CURRENT == 2)); then
  local -a subcommands=(
{}  )
  _describe subcommand subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     subcommands, cases);
}

std::string fishCompletion(const Topics& topics) {
  std::string text;
  for (const Topic& topic : topics) {
    text += fmt::format("complete -c replay -n __fish_use_subcommand -f -a '{}' -d '{}'\n",
                        topic.name, escaped(std::string(topic.summary), "\\'"));
    for (const cli::Option& flag : topic.options) {
      text += fmt::format("complete -c replay -n '__fish_seen_subcommand_from {}'", topic.name);
      for (const std::string& name : namesOf(flag)) {
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!flag.value.empty()) text += takesPath(flag) ? " -r" : " -x";
      text += fmt::format(" -d '{}'\n", escaped(flag.help, "\\'"));
    }
  }
  return text;
}

}  // namespace replay::manual
