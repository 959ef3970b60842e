#pragma once

#include "core/packed.h"
#include "core/value_json.h"

namespace replay {

/// writeValue() for many values. Setting up a parser for each would cost more than a small one
/// does.
class ValueTexts {
 public:
  /// The result lasts until the next call.
  const std::string& operator()(const Schema& schema, Bytes value,
                                JsonStyle style = JsonStyle::Exact) {
    constexpr std::size_t mostBytes = 1 << 16;
    out_.clear();
    if (schema.isJson() && value.size() <= mostBytes && !packed::isPacked(value)) {
      writeJson(out_, document_.parse(asText(value)));
    } else {
      writeValue(out_, schema, value, style);
    }
    return out_.text();
  }

 private:
  JsonWriter out_;
  JsonDocument document_;
};

}  // namespace replay
