#include "abi/state_hasher.h"

#ifdef HAS_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif

#include <algorithm>

#include "core/shortest_digits.h"
#include "core/text.h"
#include "core/wire.h"

namespace replay {
namespace {

using packed::Kind;

/// Writes the canonical bytes of the JSON that a packed value stands for, without printing it.
class PackedCanonicaliser {
 public:
  PackedCanonicaliser(CanonicalWriter& out, JsonDocument& document, bool takesBlocks,
                      std::size_t valueSize)
      : out_(out),
        document_(document),
        takesBlocks_(takesBlocks),
        longestOutput_(limits::expansionOf(valueSize)) {}

  void add(packed::Cursor& cursor, const packed::Type& type, int levels) {
    switch (type.kind) {
      case Kind::Bool:
        return out_.addLetter(cursor.flag() ? 't' : 'f');
      case Kind::Int32:
        return out_.addInteger(cursor.number<std::int32_t>());
      case Kind::Int64:
        return out_.addInteger(cursor.number<std::int64_t>());
      case Kind::Float64:
        return out_.addReal(cursor.number<double>());
      default:
        return addOther(cursor, type, levels);
    }
  }

 private:
  void addOther(packed::Cursor& cursor, const packed::Type& outer, int levels) {
    if (out_.bytes().size() > longestOutput_) wire::tooLarge();
    const packed::Type& type = cursor.enter(outer, !takesBlocks_);
    switch (type.kind) {
      case Kind::Block:
        return out_.addWord('b', hashOfBytes(cursor.counted()));
      case Kind::Float32:
        return addFloat(cursor.number<float>());
      case Kind::Text:
        return addText(cursor.counted());
      case Kind::Json:
        return addJson(asText(cursor.counted()));
      case Kind::Const:
        return addJson(type.names.begin()->second);
      case Kind::Enum: {
        const std::uint64_t number = cursor.integer(*type.element);
        const auto name = type.names.find(number);
        return name != type.names.end() ? addJson(name->second) : addInteger(number, *type.element);
      }
      case Kind::Struct:
        return addFields(cursor, type, deeper(levels));
      case Kind::Map:
        return addMap(cursor, type, deeper(levels));
      case Kind::List:
      case Kind::Array:
        return addElements(cursor, type, deeper(levels));
      default:
        return type.isInteger() ? addInteger(cursor.integer(type), type)
                                : add(cursor, type, levels);
    }
  }

  static int deeper(int levels) {
    if (levels == packed::mostLevels) packed::tooDeep();
    return levels + 1;
  }

  void addInteger(std::uint64_t bits, const packed::Type& type) {
    type.isSigned() ? out_.addInteger(static_cast<std::int64_t>(bits)) : out_.addWord('+', bits);
  }

  /// A float stands for its shortest digits, and those are read as a double.
  void addFloat(float number) {
    char digits[32];
    double wide = number;
    if (std::isfinite(number)) std::from_chars(digits, writeShortestDigits(digits, number), wide);
    out_.addReal(wide);
  }

  void addText(Bytes text) {
    if (isUtf8(asText(text))) return out_.addString(asText(text));
    out_.addWord('{', 1);
    out_.addString("base64");
    out_.addString(toBase64(text));
  }

  /// Null and an enum's name are too common to go through the parser.
  void addJson(std::string_view text) {
    if (text == "null") return out_.addLetter('n');
    const bool isPlain = text.size() >= 2 && text.front() == '"' && text.back() == '"' &&
                         std::all_of(text.begin() + 1, text.end() - 1, [](char each) {
                           return each >= ' ' && each <= '~' && each != '"' && each != '\\';
                         });
    isPlain ? out_.addString(text.substr(1, text.size() - 2))
            : document_.writeCanonical(text, out_);
  }

  void addElements(packed::Cursor& cursor, const packed::Type& type, int levels) {
    const std::size_t length = cursor.length(type);
    out_.addWord('[', length);
    for (std::size_t index = 0; index < length; ++index) add(cursor, *type.element, levels);
  }

  void addMap(packed::Cursor& cursor, const packed::Type& type, int levels) {
    const CanonicalWriter::Open object = out_.begin('{');
    for (std::size_t left = cursor.length(type); left > 0; --left) {
      if (out_.bytes().size() > longestOutput_) wire::tooLarge();
      out_.addMember(packed::keyAt(cursor, *type.key));
      add(cursor, *type.element, levels);
    }
    out_.endObject(object);
  }

  void addFields(packed::Cursor& cursor, const packed::Type& type, int levels) {
    if (type.size == packed::Type::varies) {
      const CanonicalWriter::Open object = out_.begin('{');
      for (const packed::Field& field : type.fields) {
        out_.addMember(field.name);
        add(cursor, field.type, levels);
      }
      return out_.endObject(object);
    }
    // A row's fields can be read in the order of their names, so they need no sorting.
    const packed::Cursor row = cursor;
    cursor.take(type.size);
    out_.addWord('{', type.fields.size());
    for (const std::uint32_t position : type.byName) {
      const packed::Field& field = type.fields[position];
      packed::Cursor value = row;
      value.take(field.offset);
      out_.addString(field.name);
      add(value, field.type, levels);
    }
  }

  CanonicalWriter& out_;
  JsonDocument& document_;
  bool takesBlocks_;
  std::size_t longestOutput_;
};

}  // namespace

std::uint64_t hashOfBytes(Bytes bytes) {
  const std::uint64_t hash = XXH3_64bits(bytes.data(), bytes.size());
#if defined(HAS_XXHASH_DISPATCH) && defined(__GNUC__)
  // Debian's xxHash leaves the wide registers in use. Every later SSE instruction, the game's too,
  // would then wait for the one before it, and some loops take five times as long.
  if (__builtin_cpu_supports("avx")) __asm__ volatile("vzeroupper");
#endif
  return hash;
}

std::uint64_t StateHasher::operator()(const Schema& schema, Bytes state) {
  if (!schema.isJson()) return hashOfBytes(state);
  canonical_.clear();
  if (packed::isPacked(state)) {
    packed::Cursor cursor = packed_.open(state);
    PackedCanonicaliser(canonical_, document_, schema == Schema::packed(), state.size())
        .add(cursor, packed::any(), 0);
    if (cursor.left() != 0) packed::malformed("more data follows its value");
  } else {
    document_.writeCanonical(asText(state), canonical_);
  }
  return hashOfBytes(canonical_.bytes());
}

}  // namespace replay
