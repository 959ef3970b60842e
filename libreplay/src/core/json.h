#pragma once

// JSON syntax is simdjson's job. This facade keeps its large header out of the other files, and
// gives every value its exact text and its place for error messages.

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "replay/bytes.h"
#include "replay/message.h"

namespace replay {

class CanonicalWriter;
class JsonWriter;

/// A value inside a JsonDocument, which it must not outlive. The as…() functions throw Error
/// (BadInput) with the value's place if it is something else.
class Json {
 public:
  enum class Type : std::uint8_t { Null, Bool, Number, String, Array, Object };

  class Iterator {
   public:
    explicit Iterator(const Json* node) : node_(node) {}
    const Json& operator*() const { return *node_; }
    Iterator& operator++() {
      node_ += node_->nodes();
      return *this;
    }
    friend bool operator==(Iterator, Iterator) = default;

   private:
    const Json* node_;
  };

  // A value finds its children and its parents from its own address in the document, so a copy
  // would not work.
  Json(const Json&) = delete;
  Json& operator=(const Json&) = delete;
  Json() = default;
  Json(Json&&) = default;
  Json& operator=(Json&&) = default;

  [[nodiscard]] Type type() const { return static_cast<Type>(type_); }
  [[nodiscard]] bool is(Type type) const { return this->type() == type; }
  /// Its name, if it is a member of an object.
  [[nodiscard]] std::string_view key() const { return {key_, keySize_}; }
  /// The value's text, exactly as it was written.
  [[nodiscard]] std::string_view raw() const { return {raw_, rawSize_}; }

  /// The elements of an array or the members of an object; nothing for other values.
  [[nodiscard]] Iterator begin() const { return Iterator(this + 1); }
  [[nodiscard]] Iterator end() const { return Iterator(this + nodes()); }
  [[nodiscard]] std::size_t size() const { return isContainer() ? size_ : 0; }
  /// Null if this is not an object or has no such member.
  [[nodiscard]] const Json* find(std::string_view name) const;
  /// Returns a member, or throws if it is missing.
  [[nodiscard]] const Json& get(std::string_view name) const;

  [[nodiscard]] const Json& asArray() const;
  [[nodiscard]] const Json& asObject() const;
  /// Checks that this is an object with no members but `names`, each at most once. The error for an
  /// unknown member suggests the nearest name.
  const Json& expectKeys(std::span<const std::string_view> names) const;
  const Json& expectKeys(std::initializer_list<std::string_view> names) const {
    return expectKeys(std::span(names));
  }

  [[nodiscard]] bool asBool() const;
  [[nodiscard]] std::string_view asString() const;
  /// A string, or the {"base64": …} that JsonWriter::exactText() writes for other bytes.
  [[nodiscard]] std::string asExactText() const;
  [[nodiscard]] Buffer asBase64() const;
  [[nodiscard]] Buffer asHex() const;
  /// Reads 12, 12.0, 1.2e1 and "12" alike.
  [[nodiscard]] std::int64_t asSigned(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] std::uint64_t asUnsigned(std::uint64_t most) const;
  template <std::integral T>
  [[nodiscard]] T asInteger() const {
    using Range = std::numeric_limits<T>;
    if constexpr (Range::is_signed) {
      return static_cast<T>(asSigned(Range::min(), Range::max()));
    } else {
      return static_cast<T>(asUnsigned(Range::max()));
    }
  }
  /// The text of a number, whether or not it was written in quotes.
  [[nodiscard]] std::string_view numberText() const { return is(Type::String) ? string() : raw(); }

  /// Throws Error (BadInput) with the value's place and `problem`. The place is its path, and also
  /// its line number if the document has several lines.
  [[noreturn]] void fail(const Message& problem) const;
  /// Fails with "expected `what`, found …".
  [[noreturn]] void failExpecting(std::string_view what) const;

 private:
  friend class JsonDocument;

  [[nodiscard]] std::string place() const;

  [[nodiscard]] bool isContainer() const { return type() >= Type::Array; }
  [[nodiscard]] std::string_view string() const { return {string_, size_}; }
  /// How many values this is, counting itself and all inside it.
  [[nodiscard]] std::size_t nodes() const { return isContainer() ? nodes_ : 1; }

  // Two bytes of text can be a value, so the members are packed into 40 bytes.
  const char* key_ = nullptr;  // The root has no key, and keeps the start of the text here.
  const char* raw_ = nullptr;
  union {
    const char* string_ = nullptr;
    std::size_t nodes_;
  };
  std::uint32_t keySize_ = 0;
  std::uint32_t rawSize_ = 0;
  std::uint32_t size_ = 0;  // A string's bytes, or a container's children.
  // Its index among the document's values, which are stored depth first.
  std::uint32_t index_ : 29 = 0;
  std::uint32_t type_ : 3 = 0;
};

/// Owns parsed values. Parsing again reuses the memory, which invalidates the earlier values.
class JsonDocument {
 public:
  JsonDocument();
  JsonDocument(JsonDocument&&) noexcept;
  JsonDocument& operator=(JsonDocument&&) noexcept;
  ~JsonDocument();

  /// Parses a copy of `text`, ignoring a byte order mark. Throws Error (BadInput) with the place of
  /// any fault.
  const Json& parse(std::string_view text);
  /// Like parse(), but returns null instead of throwing.
  const Json* tryParse(std::string_view text);
  /// Checks all of `text` as parse() does, but keeps only the top-level member `name`, without its
  /// children. Returns null if there is no such member. This saves memory: a parsed value takes up
  /// to 20 times the size of its text.
  const Json* findMember(std::string_view text, std::string_view name);
  /// Checks `text` as parse() does, and adds its value to `out`. That is several times as fast as
  /// parsing it first.
  void writeCanonical(std::string_view text, CanonicalWriter& out);
  /// Checks `text` as parse() does, and writes it as writeJson() would, with no tree of values.
  void writeCompact(std::string_view text, JsonWriter& out);
  /// Calls `visit` with the name and the text of each member or element of `text`, which has to be
  /// valid JSON. It builds no tree either.
  void forEachChild(
      std::string_view text,
      const std::function<void(std::string_view name, std::string_view value)>& visit);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace replay
