#include "core/model_json.h"

#include "core/schema_codec.h"
#include "core/value_json.h"
#include "replay/capnp.h"

namespace replay {

void writeSchema(JsonWriter& out, const Schema& schema) {
  if (schema.encoding() != Schema::Encoding::Struct) {
    out.value(schema.name());
    return;
  }
  capnp::MallocMessageBuilder message;
  encodeSchema(schema, message.initRoot<format::Schema>());
  writeValue(out, schemaOf<format::Schema>(), encode(message), JsonStyle::Brief);
}

Schema readSchema(const Json& json) {
  if (json.is(Json::Type::String)) {
    if (json.asString() == "raw") return {};
    if (json.asString() == "json") return Schema::json();
    if (json.asString() == "packed") return Schema::packed();
    json.failExpecting(R"("json", "raw" or the types that `replay convert` writes)");
  }
  ValueParser parser(schemaOf<format::Schema>());
  const Bytes message = parser.parse(json);
  try {
    return readingMessage([&] { return decodeSchema(*Decoded<format::Schema>(message)); });
  } catch (const Error& error) {
    json.fail(error.what());
  }
}

TickRate readTickRate(const Json& json) {
  if (!json.is(Json::Type::Array)) return {json.asInteger<std::uint32_t>(), 1};
  if (json.size() != 2) json.failExpecting("ticks a second, or [ticks, seconds]");
  auto part = json.begin();
  const auto ticks = (*part).asInteger<std::uint32_t>();
  return {ticks, static_cast<std::uint32_t>((*++part).asSigned(1, UINT32_MAX))};
}

}  // namespace replay
