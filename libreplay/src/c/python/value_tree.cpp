// Chooses packed types for a tree of values, and writes it.

#include "value_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/packed.h"
#include "replay/error.h"

namespace replay::python {
namespace {

using Kind = Form::Kind;
/// All the values at one place, such as the `x` of every unit.
using Column = std::vector<const Value*>;

// Past these limits, values describe themselves. That keeps the types of a large tree small.
constexpr int mostTypedLevels = 10;
constexpr std::size_t mostTypeBytes = 64 << 10;
/// Objects of more forms than this at one place are written as maps.
constexpr std::size_t mostStructs = 24;
constexpr std::uint32_t longestArray = 16;

constexpr std::string_view anyType = R"("any")";

struct Place;

/// How the lists, the maps or the objects of one form are written at a place.
struct Container {
  FormId form = forms::list;  ///< `tuple` stands for an array, whose count is in its type.
  Column values;
  std::vector<Place> children;  ///< A struct's fields, a list's element, or a key and a value.
  std::uint32_t tag = 0;
  std::vector<std::uint8_t> sizes;  ///< Of a struct's first fields, as far as each has one.
};

struct Place {
  enum class Prefix : std::uint8_t { None, Flag, Tag };

  Prefix prefix = Prefix::Tag;
  std::optional<std::uint8_t> size;  ///< Set if every value is just so many of its bits.
  std::vector<Container> containers;
  std::string type{anyType};
};

class TreePacker {
 public:
  TreePacker(const ValueTree& tree, std::string& buffer)
      : tree_(tree), buffer_(buffer), tags_(tree.forms.size()) {
    for (FormId form = 0; form < forms::list; ++form) addType(tree.forms[form].type);
  }

  std::string_view pack() {
    const Value& root = tree_.values.front();
    const Place place = plan({&root}, 0, false);
    putBytes(packed::magic);
    put(0, 4);
    if (place.prefix != Place::Prefix::Tag) put(addType(place.type), 4);
    write(root, place);
    const auto size = static_cast<std::uint32_t>(size_ - packed::headerBytes);
    std::memcpy(&buffer_[packed::magic.size()], &size, sizeof size);
    types_.back() = '}';
    putBytes(types_);
    return {buffer_.data(), size_};
  }

 private:
  [[nodiscard]] const Form& formOf(const Value& value) const { return tree_.forms[value.form]; }

  Place plan(const Column& column, int level, bool isRepeated) {
    Place place;
    if (column.empty() || level > mostTypedLevels || typeBytes_ > mostTypeBytes) return place;
    std::vector<FormId> leaves;
    bool hasNull = false;
    FormId last = ~FormId{0};
    for (const Value* value : column) {
      if (value->form == std::exchange(last, value->form)) continue;
      if (last == forms::null) {
        hasNull = true;
      } else if (formOf(*value).hasChildren()) {
        if (place.containers.empty()) place.containers = containersOf(column);
      } else if (leaves.empty() || (leaves.size() == 1 && leaves[0] != last)) {
        leaves.push_back(last);
      }
    }
    if (leaves.empty() && place.containers.empty()) {
      leaves.push_back(forms::null);
      hasNull = false;
    }
    // A lone number keeps its tag, so that the types stay the same when it becomes None or a float.
    const bool isLone = !isRepeated && !leaves.empty() && leaves[0] < forms::list;
    const bool isUniform = leaves.size() + place.containers.size() == 1 && !isLone;
    std::string type = leaves.empty() ? "" : tree_.forms[leaves[0]].type;
    typeBytes_ += 32 + type.size();
    for (Container& container : place.containers) {
      type = planChildren(container, level + 1, isRepeated);
      if (!isUniform) container.tag = addType(type);
    }
    if (isUniform) {
      if (!hasNull && !leaves.empty() && tree_.forms[leaves[0]].kind == Kind::Fixed)
        place.size = tree_.forms[leaves[0]].size;
      place.prefix = hasNull ? Place::Prefix::Flag : Place::Prefix::None;
      place.type = hasNull ? fmt::format(R"({{"optional":{}}})", type) : std::move(type);
    }
    return place;
  }

  /// Whether a dict holds objects by their names, and is no record itself.
  [[nodiscard]] bool isRegistry(const Value& value) const {
    return formOf(value).isDict && value.count > 4 &&
           std::ranges::all_of(tree_.childrenOf(value), [&](const Value& child) {
             return formOf(child).kind == Kind::Object;
           });
  }

  [[nodiscard]] std::vector<Container> containersOf(const Column& column) const {
    Container lists{forms::tuple};
    Container maps{forms::map};
    std::vector<Container> all;
    bool needsMap = false;
    for (const Value* value : column) {
      if (!formOf(*value).hasChildren()) continue;
      if (formOf(*value).kind == Kind::List) {
        lists.values.push_back(value);
        if (value->form == forms::list || value->count > longestArray ||
            value->count != lists.values[0]->count)
          lists.form = forms::list;
        continue;
      }
      maps.values.push_back(value);
      if (needsMap) continue;
      auto same = std::ranges::find(all, value->form, &Container::form);
      if (same == all.end()) {
        same = all.insert(same, {value->form});
        needsMap = value->form == forms::map || all.size() > mostStructs || isRegistry(*value);
      }
      same->values.push_back(value);
    }
    if (needsMap) {
      all.clear();
      all.push_back(std::move(maps));
    }
    if (!lists.values.empty()) all.push_back(std::move(lists));
    return all;
  }

  /// Returns the objects' type.
  std::string planFields(Container& container, int level, bool isRepeated) {
    const Form& form = tree_.forms[container.form];
    Column column;
    JsonWriter type;
    type.beginObject().key("struct").beginObject();
    // Going through the objects once is quicker than once for each field.
    const std::span<const Value> first = tree_.childrenOf(*container.values.front());
    std::vector<FormId> differences(first.size());
    for (const Value* each : container.values) {
      const std::span<const Value> fields = tree_.childrenOf(*each);
      for (std::size_t field = 0; field < first.size(); ++field)
        differences[field] |= fields[field].form ^ first[field].form;
    }
    for (std::size_t field = 0; field < first.size(); ++field) {
      const bool isAlike = differences[field] == 0 && !formOf(first[field]).hasChildren();
      column.resize(isAlike ? 1 : container.values.size());
      for (std::size_t row = 0; row < column.size(); ++row)
        column[row] = &tree_.childrenOf(*container.values[row])[field];
      container.children.push_back(plan(column, level, isRepeated));
      if (container.children.back().size && container.sizes.size() == field)
        container.sizes.push_back(*container.children.back().size);
      type.key(form.names[field]).raw(container.children.back().type);
    }
    return type.endObject().endObject().text();
  }

  /// Returns the container's type.
  std::string planChildren(Container& container, int level, bool isRepeated) {
    const Form& form = tree_.forms[container.form];
    Column column;
    if (form.kind == Kind::Object) return planFields(container, level, isRepeated);
    static constexpr Value name{forms::text};
    Column keys;
    for (const Value* parent : container.values) {
      if (formOf(*parent).kind == Kind::Object && parent->count > 0) keys.push_back(&name);
      bool isKey = false;
      for (const Value& child : tree_.childrenOf(*parent)) {
        isKey = parent->form == forms::map && !isKey;
        (isKey ? keys : column).push_back(&child);
      }
    }
    if (form.kind == Kind::Map) container.children.push_back(plan(keys, level, true));
    const std::string& type = container.children.emplace_back(plan(column, level, true)).type;
    if (form.kind == Kind::Map)
      return fmt::format(R"({{"map":{},"key":{}}})", type, container.children[0].type);
    if (container.form == forms::list) return fmt::format(R"({{"list":{}}})", type);
    return fmt::format(R"({{"array":{},"count":{}}})", type, container.values[0]->count);
  }

  std::uint32_t addType(std::string_view type) {
    addType(nextTag_, type);
    return nextTag_++;
  }
  void addType(std::uint32_t tag, std::string_view type) {
    fmt::format_to(std::back_inserter(types_), R"("{}":{},)", tag, type);
  }
  /// The tag of a value whose place has no type for it.
  std::uint32_t tagOf(FormId form, std::string_view type) {
    if (form < forms::list) return form;
    if (tags_[form] == 0) tags_[form] = addType(type);
    return tags_[form];
  }

  void write(const Value& value, const Place& place) {
    place.size ? put(value.bits, *place.size) : writeVarying(value, place);
  }

  void writeVarying(const Value& value, const Place& place) {
    if (place.prefix == Place::Prefix::Flag) {
      put(value.form != forms::null ? 1 : 0, 1);
      if (value.form == forms::null) return;
    }
    const Form& form = formOf(value);
    if (form.hasChildren()) return writeContainer(value, place);
    if (place.prefix == Place::Prefix::Tag) put(tagOf(value.form, form.type), 4);
    if (form.kind == Kind::Fixed) return put(value.bits, form.size);
    if (form.contentTag != 0) addContentType(form);
    putCounted(tree_.bytesOf(value));
  }

  void addContentType(const Form& form) {
    const auto [known, isNew] = blocks_.try_emplace(form.contentTag, &form);
    if (isNew) addType(form.contentTag, form.contentType);
    if (known->second != &form)
      throw Error(ErrorCode::Limit, " has arrays of two types with one tag; reshape one of them");
  }

  void writeContainer(const Value& value, const Place& place) {
    const Form& form = formOf(value);
    const FormId general = form.kind == Kind::List ? forms::list : forms::map;
    const auto found = std::ranges::find_if(place.containers, [&](const Container& each) {
      return each.form == value.form || each.form == general;
    });
    const bool isTyped = found != place.containers.end();
    if (place.prefix == Place::Prefix::Tag) {
      const std::string_view untyped =
          general == forms::list ? R"({"list":"any"})" : R"({"map":"any","key":"any"})";
      put(isTyped ? found->tag : tagOf(general, untyped), 4);
    }
    const std::span<const Value> children = tree_.childrenOf(value);
    const FormId writtenAs = isTyped ? found->form : general;
    if (writtenAs >= forms::count) {
      char* to = room(found->sizes.size() * sizeof value.bits);
      std::size_t field = 0;
      for (const std::uint8_t size : found->sizes) {
        std::memcpy(to, &children[field++].bits, sizeof value.bits);
        to += size;
      }
      size_ = to - buffer_.data();
      for (; field < children.size(); ++field) write(children[field], found->children[field]);
      return;
    }
    if (writtenAs != forms::tuple) put(value.count / (form.kind == Kind::Map ? 2 : 1), 4);
    const Place& key = isTyped ? found->children.front() : untyped_;
    const Place& element = isTyped ? found->children.back() : untyped_;
    for (std::size_t index = 0; index < children.size(); ++index) {
      if (form.kind == Kind::Map) write(children[index++], key);
      if (form.kind == Kind::Object) {
        if (key.prefix == Place::Prefix::Tag) put(forms::text, 4);
        putCounted(form.names[index]);
      }
      write(children[index], element);
    }
  }

  [[gnu::noinline]] void grow(std::size_t size) { buffer_.resize(size_ + size + size_ / 2); }
  char* room(std::size_t size) {
    if (buffer_.size() - size_ < size) grow(size);
    return buffer_.data() + size_;
  }
  void put(std::uint64_t bits, std::size_t size) {
    std::memcpy(room(sizeof bits), &bits, sizeof bits);
    size_ += size;
  }
  void putBytes(std::string_view bytes) { size_ += bytes.copy(room(bytes.size()), bytes.size()); }
  void putCounted(std::string_view bytes) {
    put(bytes.size(), 4);
    putBytes(bytes);
  }

  const ValueTree& tree_;
  std::string& buffer_;
  std::size_t size_ = 0;
  std::string types_ = "{";
  std::uint32_t nextTag_ = 0;
  std::vector<std::uint32_t> tags_;  // By form, or 0 if it has none yet.
  std::map<std::uint32_t, const Form*> blocks_;
  std::size_t typeBytes_ = 0;  // An estimate.
  Place untyped_;
};

}  // namespace

std::string_view pack(const ValueTree& tree, std::string& buffer) {
  return TreePacker(tree, buffer).pack();
}

}  // namespace replay::python
