#include "convert/jsonl/embedded_json.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/compare.h"
#include "core/json_number.h"
#include "core/limits.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay {
namespace {

/// What a line can hold of a value, from the most to the least.
enum class Fit { Text, Value, Nothing };

Fit fitOf(const Json& value, int depth) {
  // The line's own levels count towards the limit of the parser.
  if (depth > 2 * limits::nesting + 6) return Fit::Nothing;
  Fit fit = value.is(Json::Type::Number) && nonFiniteName(value.raw()) ? Fit::Value : Fit::Text;
  for (const Json& child : value) fit = std::max(fit, fitOf(child, depth + 1));
  return fit;
}

bool isQuotedNonFinite(const Json& value) {
  return value.is(Json::Type::String) && nonFiniteName(value.asString()) == value.asString();
}

bool hasQuotedNonFinite(const Json& value) {
  for (const Json& child : value) {
    if (hasQuotedNonFinite(child)) return true;
  }
  return isQuotedNonFinite(value);
}

/// Appends the text from `copied` to the last quoted infinity or NaN in `value`, less their quotes.
void appendUnquoted(std::string& out, const char*& copied, const Json& value) {
  for (const Json& child : value) appendUnquoted(out, copied, child);
  if (!isQuotedNonFinite(value)) return;
  out.append(copied, value.raw().data()).append(value.asString());
  copied = value.raw().data() + value.raw().size();
}

}  // namespace

bool writeEmbeddedJson(JsonWriter& out, std::string_view key, std::string_view text,
                       JsonDocument& scratch, int depth) {
  const Json* value = scratch.tryParse(text);
  const Fit fit = value != nullptr ? fitOf(*value, depth) : Fit::Nothing;
  if (fit == Fit::Text && value->raw().size() == text.size() && isPrintable(text)) {
    out.key(key).raw(text);
    return true;
  }
  if (fit != Fit::Nothing) {
    JsonWriter compact;
    writeJson(compact, *value);
    out.key(key).raw(strictJson(compact.text()));
  }
  out.key(std::string(key) + "Text").exactText(text);
  return value != nullptr;
}

std::optional<std::string> readEmbeddedJson(const Json& holder, std::string_view key) {
  const Json* value = holder.find(key);
  const Json* exact = holder.find(std::string(key) + "Text");
  if (exact == nullptr)
    return value != nullptr ? std::optional(std::string(value->raw())) : std::nullopt;
  std::string text = exact->asExactText();
  if (value == nullptr || equalAsJson(strictJson(text), value->raw())) return text;
  JsonDocument document;
  const Json* was = document.tryParse(text);
  if (was == nullptr || fitOf(*was, 0) != Fit::Value) return std::string(value->raw());
  if (hasQuotedNonFinite(*was)) {
    value->fail(fmt::format(
        R"(it was edited, and "Infinity" or "NaN" in it may be a number or a text; remove it, and )"
        R"(edit "{}Text")",
        key));
  }
  std::string edited;
  const char* copied = value->raw().data();
  appendUnquoted(edited, copied, *value);
  return edited.append(copied, value->raw().data() + value->raw().size());
}

}  // namespace replay
