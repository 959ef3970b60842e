#include "replay/schema.h"

#include "core/kind_finder.h"
#include "core/value_json.h"

namespace replay {

std::string_view Schema::name() const {
  if (types_) return types_->root().name;
  if (isPacked_) return "packed";
  return isJson() ? "json" : "raw";
}

std::string Schema::kindOf(Bytes payload) const { return std::string(KindFinder(*this)(payload)); }

std::string Schema::toJson(Bytes value) const {
  JsonWriter out;
  writeValue(out, *this, value);
  return out.text();
}

Buffer Schema::fromJson(std::string_view text) const {
  JsonDocument document;
  return toBuffer(ValueParser(*this).parse(document.parse(text)));
}

}  // namespace replay
