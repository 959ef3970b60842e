#pragma once

// A result lists its members once, in an overload of listMembers(), and that list both writes and
// reads its JSON:
//
//   void listMembers(Members& members, MarkerMove& move) {
//     members.add("name", move.name).add("was", move.was).addIfSet("now", move.now);
//   }
//
// A member that is const or a temporary is only written. So the list of a result that is never read
// back can take a const reference.

#include <ranges>

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/diff.h"
#include "replay/failure.h"
#include "replay/message.h"

namespace replay {

template <typename T>
concept OptionalLike = requires(T value) {
  value.has_value();
};
template <typename T>
concept TextLike = std::convertible_to<T, std::string_view>;
/// A map, or a list of pairs, whose keys become the names of an object's members.
template <typename T>
concept ObjectLike = TextLike<typename T::value_type::first_type>;

template <typename T>
void writeAsJson(JsonWriter& out, const T& value, Message::Wording wording = nullptr);
template <typename T>
void readFromJson(const Json& json, T& value);

/// The members of one JSON object, which is being either written or read.
class Members {
 public:
  /// The caller begins and ends the object. `wording` words the remedies of messages.
  explicit Members(JsonWriter& out, Message::Wording wording = nullptr)
      : out_(&out), wording_(wording) {}
  explicit Members(const Json& object) : in_(&object.asObject()) {}

  /// An empty optional is null, an enum is its nameOf(), and a double has six decimals.
  template <typename T>
  Members& add(std::string_view name, T&& member) {
    if (out_ != nullptr) {
      writeAsJson(out_->key(name), member, wording_);
    } else if constexpr (std::is_assignable_v<T, T> && std::is_lvalue_reference_v<T>) {
      readFromJson(in_->get(name), member);
    }
    return *this;
  }
  /// Leaves out a member that is empty, zero or false.
  template <typename T>
  Members& addIfSet(std::string_view name, T&& member) {
    return has(name, isSet(member)) ? add(name, std::forward<T>(member)) : *this;
  }
  /// For a list whose elements have other members here than their own list gives them.
  template <typename T>
  Members& addEach(std::string_view name, std::vector<T>& elements, void (*list)(Members&, T&)) {
    if (isReading()) {
      for (const Json& element : in_->get(name).asArray()) {
        Members members(element);
        list(members, elements.emplace_back());
      }
      return *this;
    }
    out_->key(name).beginArray();
    for (T& element : elements)
      writeAsJson(
          *out_, [&](Members& each) { list(each, element); }, wording_);
    out_->endArray();
    return *this;
  }
  /// For text that may not be UTF-8, and must come back as it was. Lists of texts are always so.
  Members& addExactText(std::string_view name, std::string& text);
  /// For text that is JSON already.
  Members& addJson(std::string_view name, std::string& json);
  /// A path that is not UTF-8 is also given whole, as the member `<name>Base64`.
  Members& addPath(const std::string& name, const std::string& path);
  /// Lists the members of `part` in this object, and not in one of their own.
  template <typename T>
  Members& include(T& part) {
    listMembers(*this, part);
    return *this;
  }

  [[nodiscard]] bool isReading() const { return in_ != nullptr; }
  /// Whether the object has that member: in reading the JSON tells, and in writing `isWritten`.
  [[nodiscard]] bool has(std::string_view name, bool isWritten) const {
    return isReading() ? in_->find(name) != nullptr : isWritten;
  }

 private:
  template <typename T>
  static bool isSet(const T& member) {
    if constexpr (requires { member.empty(); }) {
      return !member.empty();
    } else {
      return static_cast<bool>(member);
    }
  }

  JsonWriter* out_ = nullptr;
  Message::Wording wording_ = nullptr;
  const Json* in_ = nullptr;
};

void listMembers(Members& members, FieldDifference& field);
void listMembers(Members& members, StackFrame& frame);
/// The members are those of the text form.
void listMembers(Members& members, ShownCommand& command);

void writeDecimal(JsonWriter& out, double number);
double readDecimal(const Json& json);

/// `value` may also be a function that lists the members of an object.
template <typename T>
void writeAsJson(JsonWriter& out, const T& value, Message::Wording wording) {
  if constexpr (OptionalLike<T>) {
    value ? writeAsJson(out, *value, wording) : void(out.null());
  } else if constexpr (std::same_as<T, Message>) {
    out.value(wording != nullptr ? value.reworded(wording).text : value.text);
  } else if constexpr (std::is_enum_v<T>) {
    out.value(nameOf(value));
  } else if constexpr (std::same_as<T, double>) {
    writeDecimal(out, value);
  } else if constexpr (requires { out.value(value); }) {
    out.value(value);
  } else if constexpr (ObjectLike<T>) {
    out.beginObject();
    for (const auto& [name, member] : value) writeAsJson(out.key(name), member, wording);
    out.endObject();
  } else if constexpr (std::ranges::range<T>) {
    out.beginArray();
    for (const auto& element : value) {
      if constexpr (TextLike<decltype(element)>) {
        out.exactText(element);
      } else if constexpr (std::same_as<decltype(element), const Message&>) {
        out.exactText(wording != nullptr ? element.reworded(wording).text : element.text);
      } else {
        writeAsJson(out, element, wording);
      }
    }
    out.endArray();
  } else {
    Members members(out.beginObject(), wording);
    if constexpr (std::invocable<T, Members&>) {
      value(members);
    } else {
      members.include(const_cast<T&>(value));  // Writing changes no member.
    }
    out.endObject();
  }
}

/// An enum needs an overload of this function. Throws Error (BadInput) with the place of a fault.
template <typename T>
void readFromJson(const Json& json, T& value) {
  if constexpr (OptionalLike<T>) {
    if (!json.is(Json::Type::Null)) readFromJson(json, *(value = typename T::value_type()));
  } else if constexpr (std::same_as<T, bool>) {
    value = json.asBool();
  } else if constexpr (std::integral<T>) {
    value = json.asInteger<T>();
  } else if constexpr (std::same_as<T, Tick>) {
    readFromJson(json, value.value);
  } else if constexpr (std::same_as<T, double>) {
    value = readDecimal(json);
  } else if constexpr (std::same_as<T, std::string> || std::same_as<T, Message>) {
    value = json.asExactText();
  } else if constexpr (ObjectLike<T>) {
    for (const Json& member : json.asObject())
      readFromJson(member, value[std::string(member.key())]);
  } else if constexpr (std::ranges::range<T>) {
    for (const Json& element : json.asArray()) readFromJson(element, value.emplace_back());
  } else {
    Members(json).include(value);
  }
}

}  // namespace replay
