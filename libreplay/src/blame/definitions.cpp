#include "blame/definitions.h"

#include <algorithm>

namespace replay {
namespace {

std::vector<std::string_view> namesIn(std::string_view text) {
  std::vector<std::string_view> names = tokensOf(text);
  std::erase_if(names, std::not_fn(isName));
  return names;
}

/// The name in `#define NAME`, `int name[3] =`, `name: int =` and the like. Otherwise nothing.
std::string_view nameDefinedBy(std::string_view text) {
  if (text.starts_with("#define") && namesIn(text).size() > 1) return namesIn(text)[1];
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || text.substr(equals).starts_with("==")) return {};
  std::string_view left = text.substr(0, std::min({equals, text.find('['), text.find(": ")}));
  if (left.find_first_of("(+-!") != std::string_view::npos || namesIn(left).empty()) return {};
  return namesIn(left).back();
}

}  // namespace

bool Definition::isUsedAt(const SourcePlace& line, const SourceMatch& sources) const {
  constexpr int longestFunction = 60;
  const int distance = line.file == place.file ? line.line - place.line : -1;
  if (distance == 0 || (isLocal && (distance < 0 || distance > longestFunction))) return false;
  return std::ranges::count(namesIn(sources.fileAt(line.file).textOf(line.line)), name) > 0;
}

std::vector<Definition> changedDefinitions(const SourceMatch& sources) {
  std::vector<Definition> definitions;
  for (const SourcePlace& place : sources.changedLines()) {
    if (place.change <= LineChange::Moved) continue;
    const SourceFile& file = sources.fileAt(place.file);
    int outermost = place.line;
    while (outermost > 1 && (file.isIndented(outermost) || file.codeOf(outermost).size() <= 1))
      --outermost;
    const std::string_view table = nameDefinedBy(file.textOf(outermost));
    if (!table.empty()) definitions.push_back({place, std::string(table)});
    const std::string_view own = nameDefinedBy(file.textOf(place.line));
    if (outermost == place.line || own.empty() || place.change == LineChange::Removed) continue;
    const bool isInFunction = file.textOf(outermost).find('(') != std::string_view::npos;
    definitions.push_back({place, std::string(own), isInFunction && table.empty()});
  }
  return definitions;
}

}  // namespace replay
