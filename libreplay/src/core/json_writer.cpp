#include "core/json_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"

namespace replay {
namespace {

// A search inlines a lambda, but would call a function for every byte.
constexpr auto isPlain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };

/// Appends the first character of `text` and returns how many bytes that was.
std::size_t appendSpecial(std::string& out, std::string_view text) {
  const auto [length, codePoint] = firstCharacter(text);
  if (length == 0) {
    out += "\\ufffd";
    return 1;
  }
  if (codePoint == '"' || codePoint == '\\') {
    out += {'\\', text.front()};
  } else if (codePoint == '\n') {
    out += "\\n";
  } else if (isControl(codePoint)) {
    out += fmt::format("\\u{:04x}", static_cast<std::uint32_t>(codePoint));
  } else {
    out += text.substr(0, length);
  }
  return length;
}

template <typename Real>
JsonWriter& writeReal(JsonWriter& writer, Real number) {
  char digits[32];
  const std::string_view text(digits, std::to_chars(digits, std::end(digits), number).ptr);
  // Readers that take "-0" for an integer lose its sign.
  return writer.raw(text == "-0" ? "-0.0" : text);
}

}  // namespace

JsonWriter& JsonWriter::value(std::string_view text) {
  open('"');
  while (!text.empty()) {
    const std::size_t plain = std::find_if_not(text.begin(), text.end(), isPlain) - text.begin();
    text_.append(text.data(), plain);
    text.remove_prefix(plain);
    if (!text.empty()) text.remove_prefix(appendSpecial(text_, text));
  }
  return close('"');
}

JsonWriter& JsonWriter::real(double number) { return writeReal(*this, number); }
JsonWriter& JsonWriter::real(float number) { return writeReal(*this, number); }

JsonWriter& JsonWriter::exactText(std::string_view text) {
  if (isUtf8(text)) return value(text);
  return beginObject().key("base64").base64(asBytes(text)).endObject();
}

JsonWriter& JsonWriter::base64(Bytes bytes) { return value(toBase64(bytes)); }
JsonWriter& JsonWriter::hex(Bytes bytes) { return value(toHex(bytes)); }

}  // namespace replay
