#include "report/chat.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "report/packing.h"

namespace replay::report {
namespace {

/// The field that is named like a message, or else the longest text.
void findMessage(const Json& json, const Json*& best) {
  const auto rank = [](const Json& text) {
    const std::string key = toLower(text.key());
    constexpr std::array names = {"text", "message", "msg", "body", "content", "line"};
    return std::pair(std::ranges::count(names, key), text.asString().size());
  };
  const bool isText = json.is(Json::Type::String) && json.key() != "type";
  if (isText && (best == nullptr || rank(json) > rank(*best))) best = &json;
  for (const Json& child : json) findMessage(child, best);
}

}  // namespace

void Chat::add(Tick tick, std::string_view source, Bytes payload) {
  const Json* message = nullptr;
  findMessage(document_.parse(schema_.toJson(payload)), message);
  if (message == nullptr) return;
  ++count_;
  // The page lists all lines at once, which a browser does in a moment for this many.
  constexpr std::size_t mostLines = 10'000;
  if (lines_.size() == mostLines) return;
  std::string text(message->asString());
  std::ranges::replace(text, '\n', ' ');
  JsonWriter line;
  line.beginArray().value(tick).value(clipped(source)).value(clipped(text, 1000)).endArray();
  lines_.push_back(line.text());
}

void Chat::write(JsonWriter& out) const {
  if (count_ == 0) {
    out.null();
    return;
  }
  constexpr std::size_t mostBytes = 200'000;
  std::string content;
  for (std::size_t kept = lines_.size(); content.empty() || content.size() > mostBytes;
       kept = kept * 3 / 4)
    content = packed(fmt::format("[{}]", fmt::join(std::span(lines_).first(kept), ",")));
  out.beginObject().member("count", count_).member("lines", content).endObject();
}

}  // namespace replay::report
