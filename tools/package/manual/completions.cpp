#include <fmt/format.h>
#include <fmt/ranges.h>

#include "manual.h"

namespace replay::manual {
namespace {

/// For a POSIX shell.
std::string quotedForShell(std::string_view text) {
  std::string result = "'";
  for (const char each : text) result += each == '\'' ? "'\\''" : std::string(1, each);
  return result + "'";
}

std::string zshSpecification(const Flag& flag, const std::string& name) {
  std::string text =
      fmt::format("{}{}[{}]", flag.repeats ? "*" : "", name, escaped(flag.help, "\\[]"));
  if (!flag.value.empty()) {
    text += fmt::format(":{}:{}", escaped(flag.value, ":"), flag.takesPath() ? "_files" : " ");
  }
  return quotedForShell(text);
}

}  // namespace

std::string bashCompletion(const Topics& topics) {
  std::string subcommands;
  std::string cases;
  for (const Topic& topic : topics) {
    subcommands += topic.name + " ";
    cases += fmt::format("    {}) words='", topic.name);
    for (const Flag& flag : topic.options) cases += fmt::format("{} ", fmt::join(flag.names, " "));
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
    subcommands += fmt::format("    {}\n", quotedForShell(topic.name + ":" + topic.summary));
    cases += fmt::format("  {})\n    _arguments \\\n", topic.name);
    for (const Flag& flag : topic.options) {
      for (const std::string& name : flag.names) {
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
                        topic.name, escaped(topic.summary, "\\'"));
    for (const Flag& flag : topic.options) {
      text += fmt::format("complete -c replay -n '__fish_seen_subcommand_from {}'", topic.name);
      for (const std::string& name : flag.names) {
        text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
      }
      if (!flag.value.empty()) text += flag.takesPath() ? " -r" : " -x";
      text += fmt::format(" -d '{}'\n", escaped(flag.help, "\\'"));
    }
  }
  return text;
}

}  // namespace replay::manual
