#pragma once

// Walks a state as the JSON that it stands for, whether it is JSON text, a packed value or a Cap'n
// Proto message. Only the parts that are asked for are read, so a fault elsewhere goes unseen.

#include <deque>
#include <variant>

#include "core/compare.h"
#include "core/packed.h"
#include "core/typed_values.h"

namespace replay {

class StateWalker;

/// A value in a state. It is cheap to copy, and lasts until its walker opens another state. Any
/// function throws Error if the part that it reads does not fit its type.
class ValueNode {
 public:
  enum class Shape : std::uint8_t { Unread, Scalar, List, Object };
  class Children;

  /// Never Unread.
  Shape shape() {
    if (shape_ == Shape::Unread) read();
    return shape_;
  }
  bool isList() { return shape() == Shape::List; }
  bool isObject() { return shape() == Shape::Object; }
  /// How many elements or members it has.
  std::size_t size() { return shape() == Shape::Scalar ? 0 : size_; }

  Children children();
  /// Each of these gives the first that fits. Only an object has members, and only a list elements.
  std::optional<ValueNode> member(std::string_view name);
  std::optional<ValueNode> element(std::size_t index);
  /// `id` is as `diff` prints it, without quotes. An object's members count too, as in a pool.
  std::optional<ValueNode> elementWithId(std::string_view id);

  /// Writes what writeValue() would for this part, in the style Comparable.
  void write(JsonWriter& out) const;
  // Each of these three results lasts until the next call of any of them, on any node of the state.
  /// The same text, except that JSON text keeps its spelling.
  [[nodiscard]] std::string_view text() const;
  /// A string's content, or else the text that write() gives.
  [[nodiscard]] std::string_view unquoted() const;
  [[nodiscard]] const Json& parsed() const;
  /// Null unless it is a part of JSON text. The result lasts as long as the node.
  [[nodiscard]] const Json* json() const {
    const auto* json = std::get_if<const Json*>(&place_);
    return json != nullptr ? *json : nullptr;
  }

  /// Its part of a packed value's data, with any flag or tag. Empty in any other kind of state.
  [[nodiscard]] Bytes packedBytes() const;

  /// A quick test of whether the two are stored alike. They may be equal even if they are not. The
  /// walker of `other` must have been opened with openLike().
  [[nodiscard]] bool isStoredLike(const ValueNode& other) const;

 private:
  friend class StateWalker;

  struct PackedPlace {
    packed::Cursor cursor;
    const packed::Type* type;
    int depth = 0;
    const std::uint8_t* start = cursor.position();
  };
  using Place = std::variant<const Json*, MessagePart, PackedPlace>;

  ValueNode(StateWalker& walker, const Place& place) : walker_(&walker), place_(place) {}

  void read();
  void readMessage(MessagePart& part);
  void readPacked(PackedPlace& place);
  /// Reads what is seldom stored, such as a default value, from its text.
  void readPrinted();
  [[nodiscard]] ValueNode messageField(const FieldType& field) const;
  [[nodiscard]] ValueNode messageElement(std::size_t index) const;
  bool hasId(std::string_view id);
  std::optional<ValueNode> packedElementWithId(std::string_view id);

  StateWalker* walker_;
  Place place_;
  Shape shape_ = Shape::Unread;
  std::size_t size_ = 0;
  wire::List list_;  // Of a message's list, once it is read.
};

/// Goes through a list's elements or an object's members: `while (children.next()) …`.
class ValueNode::Children {
 public:
  bool next();
  /// A member's name. It lasts until next().
  [[nodiscard]] std::string_view key() const { return isOwnKey_ ? ownKey_ : key_; }
  [[nodiscard]] ValueNode value() const;

 private:
  friend class ValueNode;

  explicit Children(const ValueNode& parent);

  ValueNode parent_;  // A packed one's cursor is at the current child.
  std::size_t count_ = 0;
  std::size_t field_ = 0;
  const Json* json_ = nullptr;
  const packed::Type* packedType_ = nullptr;
  std::string_view key_;
  std::string ownKey_;
  bool isOwnKey_ = false;
};

/// Opens one state after another, and keeps what they share, such as their types.
class StateWalker {
 public:
  StateWalker() = default;
  StateWalker(const StateWalker&) = delete;
  StateWalker& operator=(const StateWalker&) = delete;

  /// Borrows `state`, whose schema must not be raw. JSON text is parsed whole. Throws Error.
  ValueNode open(TypedValue state);
  /// For a state that has the schema of the one which `other` has open, and is compared with it.
  ValueNode openLike(const StateWalker& other, TypedValue state);

 private:
  friend class ValueNode;

  const Json& keepParsed(std::string_view text);

  const TypeTable* types_ = nullptr;
  std::size_t bytes_ = 0;
  std::optional<wire::Reader> message_;
  packed::Reader packed_;
  std::size_t packedBudget_ = 0;  // How many more children the packed lists may claim.
  std::deque<JsonDocument> documents_;
  std::size_t documentsInUse_ = 0;
  JsonWriter text_;
  std::optional<JsonDocument> scratch_;
};

}  // namespace replay
