#include "classes.h"

#include <algorithm>
#include <numeric>

#include "core/json_writer.h"

namespace replay::python {
namespace {

/// Reads a Description of _classes.py.
struct Description {
  const Interpreter& python;
  Object* object;

  [[nodiscard]] Object* get(const char* name) const { return borrowedMember(python, object, name); }
  [[nodiscard]] bool flag(const char* name) const { return python.isTrue(get(name)) == 1; }
  [[nodiscard]] std::string text(const char* name) const {
    return std::string(textOf(python, get(name)));
  }
  [[nodiscard]] std::vector<Object*> items(const char* name) const {
    return itemsOf(python, get(name));
  }
  [[nodiscard]] std::vector<std::string> texts(const char* name) const {
    std::vector<std::string> all;
    std::ranges::transform(items(name), std::back_inserter(all),
                           [&](Object* item) { return std::string(textOf(python, item)); });
    return all;
  }
};

Form enumOf(std::vector<std::string> names) {
  JsonWriter type;
  type.beginObject().member("enum", "uint32").key("names").beginObject();
  for (std::size_t index = 0; index < names.size(); ++index)
    type.member(std::to_string(index), names[index]);
  return {Form::Kind::Fixed, type.endObject().endObject().text(), 4, std::move(names)};
}

}  // namespace

Object* borrowedMember(const Interpreter& python, Object* object, const char* name) {
  Object* member = python.member(object, name);
  if (member == nullptr) throw Raised();
  python.release(member);
  return member;
}

std::vector<Object*> itemsOf(const Interpreter& python, Object* tuple) {
  std::vector<Object*> all(std::max<Interpreter::Size>(python.tupleSize(tuple), 0));
  for (Interpreter::Size index = 0; index < std::ssize(all); ++index)
    all[index] = python.tupleItem(tuple, index);
  return all;
}

std::string_view textOf(const Interpreter& python, Object* object) {
  Interpreter::Size size = 0;
  const char* text = python.utf8(object, &size);
  if (text == nullptr) throw Raised();
  return {text, static_cast<std::size_t>(size)};
}

Classes::Classes(const Interpreter& python, Object* binding, ValueTree& tree)
    : python_(python),
      describe_(borrowedMember(python, binding, "describe")),
      stringType_(borrowedMember(python, binding, "string_type")),
      typeOffset_(python.natural(borrowedMember(python, binding, "type_offset"))),
      tree_(tree) {}

Class& Classes::of(Object* object) {
  if (Class* known = find(object)) return *known;
  Object* type = typeOf(object);
  const Description description{python_, python_.call(describe_, type, nullptr)};
  if (description.object == nullptr) throw Raised();
  python_.release(description.object);

  int overflow = 0;
  Class added{.type = type,
              .reading = static_cast<Class::Reading>(
                  python_.integer(description.get("reading"), &overflow)),
              .isJson = description.flag("is_json"),
              .convert = description.get("convert"),
              .name = description.text("name"),
              .fields = description.items("fields"),
              .slots = description.items("slots"),
              .ignored = description.texts("ignored"),
              .hasDict = description.flag("has_dict"),
              .hasIdentity = description.flag("has_identity"),
              .isNamed = description.flag("is_named"),
              .signature = description.text("signature"),
              .fullName = description.text("full_name")};
  if (added.reading == Class::Reading::Enum) {
    for (Object* member : description.items("members"))
      added.members.emplace(member, added.members.size());
    added.enumForm = tree_.add(enumOf(description.texts("fields")));
  } else if (added.reading == Class::Reading::Record) {
    added.nameForm = tree_.add(
        {.type = JsonWriter().beginObject().member("const", added.name).endObject().text()});
    if (description.flag("defaults_of")) {
      added.defaultsOf = description.get("defaults_of");
      added.traverse = Interpreter::Symbol{python_.slotOf(type, Interpreter::traverseSlot)};
    }
    added.referenceForm = tree_.add({.kind = Form::Kind::Object, .names = {"$ref", "id"}});
  }
  return known_.emplace(type, std::move(added)).first->second;
}

const Layout* Classes::layoutOf(Class& owner, std::span<Object* const> names) {
  joinedNames_.clear();
  for (Object* name : names) {
    if (!isString(name)) return nullptr;
    Interpreter::Size size = 0;
    const char* text = python_.utf8(name, &size);
    if (text == nullptr) {
      python_.clearRaised();
      return nullptr;
    }
    joinedNames_.append(text, size) += '\xFF';  // UTF-8 never has this byte.
  }
  const auto known = owner.layouts.find(joinedNames_);
  if (known != owner.layouts.end()) return &known->second;
  return &owner.layouts.emplace(joinedNames_, arrange(owner, names)).first->second;
}

// A dict keeps its order, since a game that loads it may depend on that. A record has its declared
// fields first, and then its other attributes by name.
Layout Classes::arrange(Class& owner, std::span<Object* const> names) {
  std::vector<std::string_view> texts;
  for (Object* name : names) texts.push_back(textOf(python_, name));
  Layout layout{.positions = std::vector(names.size(), Layout::nowhere)};
  Form form{.kind = Form::Kind::Object, .isDict = owner.reading == Class::Reading::Dict};
  const auto place = [&](std::size_t index) {
    if (layout.positions[index] != Layout::nowhere ||
        std::ranges::count(owner.ignored, texts[index]))
      return;
    layout.positions[index] = static_cast<std::uint32_t>(form.names.size());
    if (texts[index] == "id") layout.idPosition = layout.positions[index];
    form.names.emplace_back(texts[index]);
  };
  if (owner.isNamed) form.names.emplace_back("$type");
  for (Object* field : owner.fields) {
    const auto found = std::ranges::find(texts, textOf(python_, field));
    found != texts.end() ? place(found - texts.begin()) : layout.absent.push_back(field);
  }
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  if (!form.isDict) std::ranges::stable_sort(order, {}, [&](auto index) { return texts[index]; });
  std::ranges::for_each(order, place);
  const auto [known, isNew] = owner.forms.try_emplace(form.names);
  if (isNew) known->second = tree_.add(std::move(form));
  layout.form = known->second;
  return layout;
}

const Class* Classes::lookalikeAt(Class& owner, std::uint64_t place) {
  if (std::ranges::count(owner.places, place) > 0) return nullptr;
  for (const auto& [type, other] : known_) {
    if (other.signature == owner.signature && other.fullName != owner.fullName &&
        std::ranges::count(other.places, place) > 0)
      return &other;
  }
  owner.places.push_back(place);
  return nullptr;
}

}  // namespace replay::python
