#include "report/chat.h"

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
  constexpr std::size_t mostBytes = 200'000;
  if (lines_.text().size() > mostBytes) return;
  lines_.beginArray().value(tick).value(clipped(source));
  std::string text(message->asString());
  std::ranges::replace(text, '\n', ' ');
  lines_.value(clipped(text, 1000)).endArray();
}

void Chat::write(JsonWriter& out) const {
  if (count_ == 0) {
    out.null();
    return;
  }
  out.beginObject().member("count", count_).member("lines", packed("[" + lines_.text() + "]"));
  out.endObject();
}

}  // namespace replay::report
