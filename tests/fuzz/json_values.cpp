#include "fuzz/json_values.h"

#include "abi/state_hasher.h"
#include "convert/jsonl/embedded_json.h"
#include "core/canonical_json.h"
#include "core/compare.h"
#include "core/error_from.h"
#include "core/field_path.h"
#include "core/json_number.h"
#include "fuzz/targets.h"

namespace replay::fuzz {
namespace {

void writeByParts(ValueNode value, JsonWriter& out) {
  if (value.shape() == ValueNode::Shape::Scalar) return value.write(out);
  const bool isList = value.isList();
  isList ? out.beginArray() : out.beginObject();
  for (ValueNode::Children children = value.children(); children.next();)
    writeByParts(children.value(), isList ? out : out.key(children.key()));
  isList ? out.endArray() : out.endObject();
}

}  // namespace

void useJsonValue(Bytes input) {
  const std::string_view text = asText(input);
  JsonDocument document;
  JsonWriter line;
  const bool isJson = writeEmbeddedJson(line.beginObject(), "config", text, document);
  const Json* read = document.tryParse(line.endObject().text());
  require(read != nullptr && readEmbeddedJson(*read, "config") == text, "the text comes back");
  require(strictJson(line.text()) == line.text(), "the line is strict JSON");
  CanonicalWriter direct;
  require(errorFrom([&] { document.writeCanonical(text, direct); }).has_value() != isJson,
          "the hash refuses what the parser does");
  if (!isJson) return;
  require(asText(direct.bytes()) == CanonicalJson()(document.parse(text)),
          "the text and its tree have one canonical form");
  const std::string strict = strictJson(text);
  const Schema json = Schema::json();
  require(
      compareValues({json, input}, {json, asBytes(strict)}).empty() == equalAsJson(text, strict),
      "the comparison agrees with the canonical form");
}

void usePackedValue(Bytes input) {
  if (!packed::isPacked(input)) return;
  StateHasher hash;
  errorFrom([&] { hash(Schema::packed(), input); });
  errorFrom([&] { packed::Reader().open(input).skip(packed::any()); });
  const Schema json = Schema::json();
  errorFrom([&] { FieldPath("a[id=1].b[2]").valueIn({json, input}); });
  const std::string text = json.toJson(input);
  // A constant or a JSON text may take the value past the parser's limit of nesting.
  if (JsonDocument().tryParse(text) == nullptr) return;
  require(hash(Schema::json(), input) == hash(Schema::json(), asBytes(text)),
          "it has the hash of its JSON");
  StateWalker walker;
  JsonWriter walked;
  writeByParts(walker.open({json, input}), walked);
  require(walked.text() == text, "its parts are those of its JSON");
}

}  // namespace replay::fuzz
