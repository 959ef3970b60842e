#pragma once

// A description from <replay/fields.h>, checked and turned into a graph that is quick to follow.

#include <deque>
#include <string>
#include <vector>

#include "fields/rows.h"
#include "replay/bytes.h"
#include "replay/fields.h"

namespace replay::fields {

/// The packed form nests at most 128 deep. These two share that between what is walked and the rows
/// that are copied.
constexpr int mostWalkedLevels = 100;
constexpr int mostRowLevels = 28;

struct Node;

/// Where something is, given the object that has it.
struct Place {
  std::ptrdiff_t offset = 0;
  Address global = nullptr;

  [[nodiscard]] Address in(Address object) const {
    return global != nullptr ? global : object + offset;
  }
};

struct Member {
  std::string name;  ///< Empty if its node's members count as the struct's own.
  Place place;
  const Node* node = nullptr;
  bool isDerived = false;

  explicit operator bool() const { return node != nullptr; }
};

struct Case {
  std::string name;
  std::int64_t value = 0;
  const replay_line* line = nullptr;
  const Node* row = nullptr;  ///< A struct with every field that the object then has.
  const Node* own = nullptr;  ///< Only the fields that the case adds. Null if there are none.
  std::uint32_t tag = 0;

  [[nodiscard]] bool isSubtype() const { return line->role == REPLAY_ROLE_SUBTYPE; }
};

/// A part of an object, and its place in a row.
struct Spot {
  std::ptrdiff_t from = 0;
  std::size_t to = 0;
  std::size_t size = 0;
  const Node* node = nullptr;
};

/// How to pack fields that always have the same size.
struct Row {
  std::size_t index = 0;  ///< Among the plan's rows.
  std::size_t size = 0;
  std::vector<MoveGroup> groups;
  std::vector<Spot> longRuns;   ///< Integers that one call of memcpy copies.
  std::vector<Spot> converted;  ///< Values that are not stored as they are in memory.
  std::vector<Spot> mendable;   ///< The floats and bools.
  std::vector<Spot> targets;    ///< The structs that references may point to.
  bool isPlainCopy = false;     ///< It is the object's first bytes, as they are.
};

/// Some fields of a struct that form a row, and then one that does not.
struct Step {
  Row row;
  Member rest;
};

struct Node {
  enum class Kind : std::uint8_t {
    Bool,
    Integer,
    Real,
    Bits,
    Function,
    TableIndex,
    Reference,
    ClassCheck,  ///< It stores nothing, and fails for an object of a class that is not described.
    Constant,    ///< The name of a case.
    Chars,
    CString,
    String,
    Accessor,  ///< A value behind a function.
    Optional,  ///< A pointer that owns its object, or a std::optional.
    Struct,
    Variant,
    Sequence,
  };
  static constexpr std::size_t noTarget = SIZE_MAX;

  Kind kind = Kind::Struct;
  const replay_line* line = nullptr;
  const replay_type* type = nullptr;
  std::string name;            ///< For messages and tags.
  std::size_t size = 0;        ///< In memory.
  std::size_t packedSize = 0;  ///< Of a number, or of anything else that is stored as one.
  bool isSigned = false;
  bool hasConstructor = false;
  std::size_t firstBit = 0;
  std::size_t bitCount = 0;
  const Node* element = nullptr;

  std::vector<Member> members;
  /// For a struct, its own index among the plan's targets. For a reference, that of its target.
  std::size_t target = noTarget;

  Member tagMember;
  std::vector<Case> cases;

  /// An array, a span or a list gets the address of its struct, and finds its members from there.
  Place place;
  std::size_t length = 0;
  Member count;
  Member capacity;
  Member live;
  bool isMap = false;  ///< Its elements are structs of a key and a value.
  /// The targets with no id that its elements may be. Each element takes one of their positions.
  std::vector<std::size_t> positioned;

  // The rest is worked out once the graph is whole.

  bool isRow = false;  ///< `row` alone packs it.
  Row row;
  std::vector<Step> steps;
  /// Its element contains it again, and so is stored with `tag`.
  bool isRecursive = false;
  /// Its elements are pointers to rows. It is stored with `denseTag` as a table while none is null,
  /// and otherwise with `tag`.
  bool hasDenseForm = false;
  std::uint32_t tag = 0;
  std::uint32_t denseTag = 0;

  [[nodiscard]] bool isFixedArray() const {
    return line->shape == REPLAY_SHAPE_ARRAY && !count && !live;
  }
  [[nodiscard]] bool isContiguous() const {
    return line->shape == REPLAY_SHAPE_ARRAY || line->shape == REPLAY_SHAPE_SPAN ||
           (line->container != nullptr && line->container->data != nullptr);
  }
  /// Whether an optional is a pointer in memory.
  [[nodiscard]] bool isPlainPointer() const {
    return kind == Kind::Optional &&
           (line->container == nullptr || line->container->data == nullptr);
  }
  /// Whether the value that an accessor gives is gone once it has been visited.
  [[nodiscard]] bool givesCopy() const {
    return line->shape != REPLAY_SHAPE_ACCESSOR || line->is_copy != 0;
  }
};

/// A type that references point to.
struct Target {
  const replay_type* type = nullptr;
  std::string name;
  /// The members that lead from the struct to its integer `id`. Empty if it has none.
  std::vector<Member> pathToId;
  bool hasUnsignedId = false;  ///< Only if it has 64 bits.

  [[nodiscard]] bool hasId() const { return !pathToId.empty(); }
  /// What a null reference is stored as.
  [[nodiscard]] std::int64_t null() const { return hasId() && !hasUnsignedId ? INT64_MIN : -1; }
};

struct Plan {
  /// Throws Error (BadInput) for a wrong description.
  explicit Plan(const replay_type* type);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  std::deque<Node> nodes;
  const Node* root = nullptr;
  std::vector<Target> targets;
  /// The counts in globals that objects other than the root depend on. A load may not change them.
  std::vector<Member> fixedCounts;
  std::size_t rowCount = 0;
  std::string types;  ///< The end of a packed value.
};

/// The tag of the root in a packed value.
constexpr std::uint32_t rootTag = 0;

/// Works out the rows and steps of each node.
void layOut(Plan& plan);
/// Gives the nodes their tags, and returns the types of a packed value.
std::string assignTags(Plan& plan);
/// The number that stands for a name. It is never 0.
std::uint32_t numberFor(std::string_view name);

/// The names of a struct's fields, with those of its bases.
void listNames(const Node& node, std::vector<std::string_view>& names);

}  // namespace replay::fields
