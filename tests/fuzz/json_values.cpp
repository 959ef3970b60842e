#include "fuzz/json_values.h"

#include "convert/jsonl/embedded_json.h"
#include "core/compare.h"
#include "core/json_number.h"
#include "fuzz/targets.h"

namespace replay::fuzz {

void useJsonValue(Bytes input) {
  const std::string_view text = asText(input);
  JsonDocument document;
  JsonWriter line;
  const bool isJson = writeEmbeddedJson(line.beginObject(), "config", text, document);
  const Json* read = document.tryParse(line.endObject().text());
  require(read != nullptr && readEmbeddedJson(*read, "config") == text, "the text comes back");
  require(strictJson(line.text()) == line.text(), "the line is strict JSON");
  if (!isJson) return;
  const std::string strict = strictJson(text);
  const Schema json = Schema::json();
  require(
      compareValues({json, input}, {json, asBytes(strict)}).empty() == equalAsJson(text, strict),
      "the comparison agrees with the canonical form");
}

}  // namespace replay::fuzz
