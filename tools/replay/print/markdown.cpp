#include "cli/print/markdown.h"

#include "core/text.h"

namespace replay::cli {

std::string codeSpan(std::string_view text) {
  const std::string safe = text.empty() ? " " : printable(text);
  std::string fence = "`";
  while (safe.find(fence) != std::string::npos) fence += '`';
  const std::string gap = fence.size() > 1 ? " " : "";
  return fence + gap + safe + gap + fence;
}

}  // namespace replay::cli
