#include "os/shell.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.h"

namespace replay::os {

std::string shellWord(std::string_view word) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string_view::npos) {
    return std::string(word);
  }
  const bool needsEscapes = !isPrintable(word);
  std::string quoted = needsEscapes ? "$'" : "'";
  for (const char letter : word) {
    if (needsEscapes && harmless.find(letter) == std::string_view::npos) {
      quoted += fmt::format("\\{:03o}", static_cast<std::uint8_t>(letter));
    } else {
      quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
  }
  return quoted + "'";
}

std::string inFolder(const std::string& folder, const std::string& command) {
  // A bare relative name would be looked for along CDPATH.
  const bool isBare = !folder.starts_with('/') && !folder.starts_with("..");
  return fmt::format("cd {} || exit; {}", shellWord(isBare ? "./" + folder : folder), command);
}

std::string withoutVariables(std::initializer_list<std::string_view> names,
                             const std::string& command) {
  return fmt::format("unset {}; {}", fmt::join(names.begin(), names.end(), " "), command);
}

const char searchPathSeparator = ':';

std::string withFirstInPath(std::string_view name, const std::string& folders,
                            const std::string& command) {
  return fmt::format("export {0}={1}:\"${0}\"; {2}", name, shellWord(folders), command);
}

// How the variable is spelled as one word depends on the quotes that are around the braces.
std::string withVariableForBraces(std::string_view command, const std::string& name) {
  const std::string inQuotes = "${" + name + "}";
  const std::string quoted = '"' + inQuotes + '"';
  const std::string inApostrophes = "'" + quoted + "'";
  std::string script;
  char quote = 0;
  while (!command.empty()) {
    const char first = command.front();
    const bool isBraces = command.starts_with("{}");
    const std::string_view piece =
        command.substr(0, isBraces || (first == '\\' && quote != '\'') ? 2 : 1);
    command.remove_prefix(piece.size());
    if (!isBraces) {
      script += piece;
    } else {
      script += quote == '"' ? inQuotes : quote == '\'' ? inApostrophes : quoted;
    }
    if (first == quote) {
      quote = 0;
    } else if (quote == 0 && (first == '"' || first == '\'')) {
      quote = first;
    }
  }
  return script;
}

}  // namespace replay::os
