#pragma once

// A copy of a Python state. Python's values have no fixed types, so the whole state is copied
// first, and its packed types are then chosen to fit.

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace replay::python {

/// What like values have in common.
struct Form {
  enum class Kind : std::uint8_t {
    Fixed,    ///< The data is the low `size` bytes of the value's `bits`.
    Counted,  ///< The data is a count, and that many of the tree's bytes.
    List,
    Object,  ///< It has a child for each of `names`.
    Map,     ///< Its children are keys and values in turn.
  };

  Kind kind = Kind::Fixed;
  std::string type;  ///< The packed type of a Fixed or a Counted value.
  std::uint8_t size = 0;
  std::vector<std::string> names;  ///< Of an object's members, or of an enum's.
  bool isDict = false;             ///< Whether an Object is a dict, whose keys may come and go.
  /// A block starts with this tag, which stands for `contentType`.
  std::uint32_t contentTag = 0;
  std::string contentType;

  [[nodiscard]] bool hasChildren() const { return kind >= Kind::List; }
};

/// An index into a tree's forms.
using FormId = std::uint32_t;

/// The forms that every tree starts with. Those before `list` are also their own tags.
namespace forms {
enum : FormId { null, boolean, int64, uint64, float64, text, json, list, tuple, map, count };
}

struct Value {
  FormId form = forms::null;
  std::uint32_t count = 0;  ///< Of its bytes or its children.
  std::uint64_t bits = 0;   ///< Its data, or where its bytes or its children start.
};

struct ValueTree {
  std::vector<Form> forms{{Form::Kind::Fixed, R"({"const":null})"},
                          {Form::Kind::Fixed, R"("bool")", 1},
                          {Form::Kind::Fixed, R"("int64")", 8},
                          {Form::Kind::Fixed, R"("uint64")", 8},
                          {Form::Kind::Fixed, R"("float64")", 8},
                          {Form::Kind::Counted, R"("text")"},
                          {Form::Kind::Counted, R"("json")"},
                          {Form::Kind::List},
                          {Form::Kind::List},
                          {Form::Kind::Map}};
  std::vector<Value> values;  ///< The first is the root.
  std::string bytes;

  FormId add(Form form) {
    forms.push_back(std::move(form));
    return static_cast<FormId>(forms.size() - 1);
  }
  Value counted(FormId form, std::string_view data) {
    bytes += data;
    return {form, static_cast<std::uint32_t>(data.size()), bytes.size() - data.size()};
  }

  [[nodiscard]] std::span<const Value> childrenOf(const Value& value) const {
    return {values.data() + value.bits, value.count};
  }
  [[nodiscard]] std::string_view bytesOf(const Value& value) const {
    return {bytes.data() + value.bits, value.count};
  }
  /// The name that a map's key has in JSON.
  [[nodiscard]] std::string nameOf(const Value& key) const {
    if (key.form == forms::int64) return std::to_string(static_cast<std::int64_t>(key.bits));
    if (key.form == forms::uint64) return std::to_string(key.bits);
    return key.form == forms::text ? std::string(bytesOf(key)) : forms[key.form].names[key.bits];
  }
  /// The name of the value at `index`, which is a member of an object or a map.
  [[nodiscard]] std::string nameIn(const Value& parent, std::size_t index) const {
    return parent.form == forms::map ? nameOf(values[index - 1])
                                     : forms[parent.form].names[index - parent.bits];
  }
};

/// Writes a tree in the packed form, into the start of `buffer`. The result depends only on the
/// tree's values, and not on the order of its forms.
std::string_view pack(const ValueTree& tree, std::string& buffer);

}  // namespace replay::python
