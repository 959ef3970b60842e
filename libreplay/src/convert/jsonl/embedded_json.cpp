#include "convert/jsonl/embedded_json.h"

#include "core/compare.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay {

bool writeEmbeddedJson(JsonWriter& out, std::string_view key, std::string_view text,
                       JsonDocument& scratch) {
  const Json* value = scratch.tryParse(text);
  if (value != nullptr && value->raw().size() == text.size() && isPrintable(text)) {
    out.key(key).raw(text);
    return true;
  }
  if (value != nullptr) writeJson(out.key(key), *value);
  out.key(std::string(key) + "Text").exactText(text);
  return value != nullptr;
}

std::optional<std::string> readEmbeddedJson(const Json& holder, std::string_view key) {
  const Json* value = holder.find(key);
  if (const Json* exact = holder.find(std::string(key) + "Text")) {
    std::string text = exact->asExactText();
    if (value == nullptr || equalAsJson(text, value->raw())) return text;
  }
  if (value == nullptr) return std::nullopt;
  return std::string(value->raw());
}

}  // namespace replay
