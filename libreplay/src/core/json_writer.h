#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "replay/bytes.h"
#include "replay/tick.h"

namespace replay {

/// Builds compact JSON, putting in the commas. What it writes is safe to show on a terminal.
class JsonWriter {
 public:
  JsonWriter& beginObject() { return open('{'); }
  JsonWriter& endObject() { return close('}'); }
  JsonWriter& beginArray() { return open('['); }
  JsonWriter& endArray() { return close(']'); }
  JsonWriter& key(std::string_view name) {
    value(name);
    text_ += ':';
    needsComma_ = false;
    return *this;
  }

  /// Text that is already JSON.
  JsonWriter& raw(std::string_view json) {
    if (std::exchange(needsComma_, true)) text_ += ',';
    text_ += json;
    return *this;
  }
  JsonWriter& null() { return raw("null"); }

  /// Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(Tick tick) { return value(tick.value); }
  /// Beyond 2^53 an integer goes in quotes, since many readers would round it.
  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return raw(number ? "true" : "false");
    } else {
      constexpr std::int64_t exact = std::int64_t{1} << 53;
      char digits[24];
      const std::string_view text(digits, std::to_chars(digits, std::end(digits), number).ptr);
      return std::cmp_greater(number, exact) || std::cmp_less(number, -exact) ? value(text)
                                                                              : raw(text);
    }
  }
  template <typename T>
  JsonWriter& value(const std::optional<T>& optional) {
    return optional ? value(*optional) : null();
  }
  /// The shortest text that reads back as the same finite number.
  JsonWriter& real(double number);
  JsonWriter& real(float number);
  /// A string, or {"base64": …} for bytes that are not UTF-8, so that nothing is lost.
  JsonWriter& exactText(std::string_view text);
  JsonWriter& base64(Bytes bytes);
  JsonWriter& hex(Bytes bytes);

  template <typename T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  /// Ends one document of a JSON Lines text.
  JsonWriter& endLine() {
    text_ += '\n';
    needsComma_ = false;
    return *this;
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  void clear() {
    text_.clear();
    needsComma_ = false;
  }

 private:
  JsonWriter& open(char bracket) {
    if (std::exchange(needsComma_, false)) text_ += ',';
    text_ += bracket;
    return *this;
  }
  JsonWriter& close(char bracket) {
    text_ += bracket;
    needsComma_ = true;
    return *this;
  }

  std::string text_;
  bool needsComma_ = false;
};

}  // namespace replay
