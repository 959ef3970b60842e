#include "convert/anonymize/scrubber.h"

#include <algorithm>

#include "convert/anonymize/value_scrubber.h"

namespace replay {
namespace {

/// Returns whether any string changed.
bool writeChanged(JsonWriter& out, const Json& json, std::string_view key,
                  const StringChange& change) {
  bool hasChanged = false;
  if (isExactText(json)) {
    const std::string was = json.asExactText();
    const std::string now = change(key, was);
    hasChanged = now != was;
    hasChanged ? out.exactText(now) : out.raw(json.raw());
  } else if (json.is(Json::Type::Object)) {
    out.beginObject();
    for (const Json& member : json)
      hasChanged |= writeChanged(out.key(member.key()), member, member.key(), change);
    out.endObject();
  } else if (json.is(Json::Type::Array)) {
    out.beginArray();
    for (const Json& element : json) hasChanged |= writeChanged(out, element, key, change);
    out.endArray();
  } else {
    out.raw(json.raw());
  }
  return hasChanged;
}

}  // namespace

void Scrubber::noteRemoved(const std::string& what) {
  constexpr std::size_t most = 100;
  std::vector<std::string>& list = report_.removed;
  if (list.size() < most && std::ranges::count(list, what) == 0) list.push_back(what);
}

void Scrubber::vouchFor(Shape shape, std::string_view prefix, std::string_view names) {
  while (!names.empty()) vocabulary[std::string(prefix).append(takeWord(names))] = shape;
}

std::string layoutOfKeys(std::string_view layout, const Metadata& metadata) {
  std::string kept;
  for (layout = withoutByteOrderMark(layout); !layout.empty();) {
    const std::string_view line = takeLine(layout);
    const std::string_view key = withoutLineEnd(line).substr(0, line.find(' '));
    if (!key.empty() && metadata.contains(std::string(key))) kept += line;
  }
  return kept;
}

std::optional<std::string> withStringsChanged(std::string_view json, const StringChange& change) {
  JsonDocument document;
  JsonWriter out;
  return writeChanged(out, document.parse(json), "", change) ? std::optional(out.text())
                                                             : std::nullopt;
}

}  // namespace replay
