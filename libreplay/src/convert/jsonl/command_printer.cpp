#include "convert/jsonl/command_printer.h"

#include "convert/jsonl/embedded_json.h"
#include "core/four_letters.h"
#include "core/value_json.h"

namespace replay {

void CommandPrinter::print(JsonWriter& out, Tick tick, std::string_view source, Bytes payload,
                           const std::string* rejection) {
  printMembers(out.beginObject().member("tick", tick), source, payload, 0);
  if (rejection != nullptr) out.key("rejected").exactText(*rejection);
  out.endObject();
}

void CommandPrinter::printMembers(JsonWriter& out, std::string_view source, Bytes payload,
                                  int depth) {
  out.key("source").exactText(source);
  if (schema_.encoding() == Schema::Encoding::Json) {
    // Written as text alone, a payload that is not JSON could not be read back.
    if (!writeEmbeddedJson(out, "command", asText(payload), scratch_, depth)) {
      scratch_.parse(asText(payload));
    }
  } else {
    writeValue(out.key("command"), schema_, payload);
  }
  if (const TypeTable* types = TypeTable::of(schema_)) {
    if (const auto ids = fourLetterIdsIn(*types, payload); !ids.empty()) {
      out.key("ids").beginObject();
      for (const auto& [field, letters] : ids) out.member(field, letters);
      out.endObject();
    }
  }
}

}  // namespace replay
