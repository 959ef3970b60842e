#include "cli/print/quoting.h"

#include "core/text.h"
#include "os/shell.h"

namespace replay::cli {

std::string escaped(std::string_view raw,
                    std::initializer_list<std::pair<std::string_view, std::string_view>> escapes) {
  std::string text = printable(raw);
  for (const auto& [from, to] : escapes) replaceAll(text, from, to);
  return text;
}

std::string codeSpan(std::string_view text) {
  const std::string safe = text.empty() ? " " : printable(text);
  std::string fence = "`";
  while (safe.find(fence) != std::string::npos) fence += '`';
  const std::string gap = fence.size() > 1 ? " " : "";
  return fence + gap + safe + gap + fence;
}

std::string shellCommand(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words)
    command += (command.empty() ? "" : " ") + os::shellWord(word);
  return command;
}

}  // namespace replay::cli
