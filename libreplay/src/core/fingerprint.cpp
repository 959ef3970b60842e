#include "core/fingerprint.h"

#include "core/packed.h"
#include "core/value_json.h"

namespace replay {

std::uint64_t Fingerprinter::operator()(TypedValue value) {
  std::string_view text = asText(value.bytes);
  if (value.schema.encoding() == Schema::Encoding::Raw) return std::hash<std::string_view>()(text);
  if (!value.schema.isJson() || packed::isPacked(value.bytes)) {
    printed_.clear();
    writeValue(printed_, value.schema, value.bytes, JsonStyle::Comparable);
    text = printed_.text();
  }
  canonical_.clear();
  document_.writeCanonical(text, canonical_);
  return std::hash<std::string_view>()(asText(canonical_.bytes()));
}

}  // namespace replay
