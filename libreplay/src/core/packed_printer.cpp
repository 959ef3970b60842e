#include <cmath>

#include "core/limits.h"
#include "core/packed.h"
#include "core/shortest_digits.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay::packed {
namespace {

/// A whole float keeps its ".0", so that a game in Python loads it as a float again.
template <typename Real>
void printReal(JsonWriter& out, Real number) {
  if (std::isnan(number)) return void(out.raw("NaN"));
  if (std::isinf(number)) return void(out.raw(number > 0 ? "Infinity" : "-Infinity"));
  char digits[40];
  char* end = writeShortestDigits(digits, number);
  if (number == std::trunc(number) && std::find(digits, end, 'e') == end)
    end = std::copy_n(".0", 2, end);
  out.raw({digits, end});
}

void printInteger(JsonWriter& out, std::uint64_t bits, bool isSigned) {
  char digits[24];
  const auto written =
      isSigned ? std::to_chars(digits, std::end(digits), static_cast<std::int64_t>(bits))
               : std::to_chars(digits, std::end(digits), bits);
  out.raw({digits, written.ptr});
}

class Printer {
 public:
  Printer(JsonWriter& out, Cursor& cursor)
      : out_(out),
        cursor_(cursor),
        longestOutput_(out.text().size() + limits::expansionOf(cursor.left())) {}

  void print(const Type& outer, int levels) {
    if (out_.text().size() > longestOutput_) wire::tooLarge();
    const Type& type = cursor_.enter(outer);
    switch (type.kind) {
      case Kind::Bool:
        return void(out_.value(cursor_.flag()));
      case Kind::Float32:
        return printReal(out_, cursor_.number<float>());
      case Kind::Float64:
        return printDouble(cursor_.number<double>(), type);
      case Kind::Text:
        return void(out_.exactText(asText(cursor_.counted())));
      case Kind::Json:
        if (!document_) document_.emplace();
        return document_->writeCompact(asText(cursor_.counted()), out_);
      case Kind::Const:
        return void(out_.raw(type.names.begin()->second));
      case Kind::Enum:
        return printEnum(type);
      case Kind::List:
      case Kind::Array:
      case Kind::Map:
      case Kind::Struct:
        if (levels == mostLevels) tooDeep();
        return printChildren(type, levels + 1);
      default:
        return printInteger(out_, cursor_.integer(type), type.isSigned());
    }
  }

 private:
  void printDouble(double number, const Type& type) {
    const bool isWhole = number == std::trunc(number) && std::abs(number) <= 0x1p53 &&
                         (number != 0 || !std::signbit(number));
    if (!type.printsWhole || !isWhole) return printReal(out_, number);
    printInteger(out_, static_cast<std::int64_t>(number), true);
  }

  void printEnum(const Type& type) {
    const std::uint64_t number = cursor_.integer(*type.element);
    const auto name = type.names.find(number);
    if (name == type.names.end()) return printInteger(out_, number, type.element->isSigned());
    out_.raw(name->second);
  }

  void printChildren(const Type& type, int levels) {
    const bool isObject = type.kind == Kind::Struct || type.kind == Kind::Map;
    isObject ? out_.beginObject() : out_.beginArray();
    for (const Field& field : type.fields) {
      out_.key(field.name);
      print(field.type, levels);
    }
    for (std::size_t left = type.element ? cursor_.length(type) : 0; left > 0; --left) {
      if (type.key) out_.key(keyAt(cursor_, *type.key));
      print(*type.element, levels);
    }
    isObject ? out_.endObject() : out_.endArray();
  }

  JsonWriter& out_;
  Cursor& cursor_;
  std::size_t longestOutput_;
  std::optional<JsonDocument> document_;
};

}  // namespace

void print(JsonWriter& out, Cursor& cursor, const Type& type) {
  Printer(out, cursor).print(type, 0);
}

std::string keyAt(Cursor& cursor, const Type& type) {
  const Type& key = cursor.enter(type);
  if (key.kind == Kind::Text) {
    const std::string_view name = asText(cursor.counted());
    if (!isUtf8(name)) malformed("a map's key is not UTF-8");
    return std::string(name);
  }
  if (key.kind > Kind::Enum) malformed("a map's key is neither a text nor a number");
  JsonWriter out;
  print(out, cursor, key);
  const std::string& text = out.text();
  if (!text.starts_with('"')) return text;
  if (text.find('\\') == std::string::npos) return text.substr(1, text.size() - 2);
  return std::string(JsonDocument().parse(text).asString());
}

std::string_view textOf(Bytes state, JsonWriter& scratch) {
  if (!isPacked(state)) return asText(state);
  Reader reader;
  Cursor cursor = reader.open(state);
  scratch.clear();
  print(scratch, cursor, any());
  if (cursor.left() != 0) malformed("more data follows its value");
  return scratch.text();
}

}  // namespace replay::packed
