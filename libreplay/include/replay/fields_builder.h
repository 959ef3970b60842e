#pragma once

// The C++ side of <replay/fields.h>, which is the header to include. It links nothing.
//
// A type is described by a function `describeFields(replay::Fields<T>&)`, which is a static member
// of T, or stands in T's namespace or in `replay`. An enum or a type of function pointer gets its
// names from `describeFields(replay::Names<T>&)`.

#include <algorithm>
#include <deque>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

#include "replay/fields_types.h"

namespace replay {

template <typename T>
class Names {
 public:
  explicit Names(std::vector<replay_name>& names) : names_(names) {}

  /// `name` must outlive the description, as a literal does.
  Names& add(const char* name, T value) {
    if constexpr (std::is_pointer_v<T>) {
      names_.push_back({name, 0, reinterpret_cast<replay_function>(value)});
    } else {
      names_.push_back({name, static_cast<std::int64_t>(value), nullptr});
    }
    return *this;
  }

 private:
  std::vector<replay_name>& names_;
};

/// The options of a field of T. Each works as the macro of the same name in C.
template <typename T>
class FieldOptions {
 public:
  FieldOptions(detail::Description& description, replay_line& line)
      : description_(description), line_(line) {}

  /// `member` may also be the address of a global.
  template <typename Member>
  FieldOptions& count(Member member) {
    return set(line_.count, lineFrom<T>(member));
  }
  template <typename Member>
  FieldOptions& capacity(Member member) {
    return set(line_.capacity, lineFrom<T>(member));
  }
  /// `member` is a data member or a member function of the elements.
  template <typename Element, typename Member>
  FieldOptions& live(Member Element::*member) {
    return set(line_.live, lineFrom<Element>(member));
  }
  FieldOptions& circular() { return set(line_.is_circular, 1); }
  FieldOptions& derived() { return set(line_.is_derived, 1); }
  FieldOptions& anyNumber() { return set(innermost().takes_any_value, 1); }
  FieldOptions& unterminated() { return set(innermost().takes_any_value, 1); }
  FieldOptions& weak() { return set(innermost().is_weak, 1); }
  template <typename Array>
  FieldOptions& table(const Array& array) {
    innermost().table_length = std::size(array);
    innermost().table_stride = sizeof array[0];
    return set(innermost().table, std::data(array));
  }
  /// The plain pointers are no references: their objects are shown here. A load fills those objects
  /// in place, and neither makes nor deletes any.
  FieldOptions& owned() {
    replay_line& pointer = innermost();
    pointer.type = std::exchange(pointer.target, nullptr);
    for (const replay_line* line = &line_; line != &pointer; line = line->element) {
      if (line->container != nullptr)
        const_cast<replay_container*>(line->container)->reset = nullptr;
    }
    return set(pointer.kind, REPLAY_KIND_POINTER);
  }

 private:
  template <typename Option, typename Value>
  FieldOptions& set(Option& option, Value value) {
    option = value;
    return *this;
  }
  template <typename Owner, typename Source>
  const replay_line* lineFrom(Source source) {
    replay_line& line = description_.keep(replay_line{});
    line.name = "";
    description_.fillFrom<Owner>(line, source);
    return &line;
  }
  replay_line& innermost() {
    const replay_line* line = &line_;
    while (line->element != nullptr) line = line->element;
    return const_cast<replay_line&>(*line);
  }

  detail::Description& description_;
  replay_line& line_;
};

/// Collects the fields of T. Each name must outlive the description, as a literal does.
template <typename T>
class Fields {
 public:
  explicit Fields(detail::Description& description) : description_(description) {}

  /// `source` is a pointer to a member, the address of a global, or a getter that takes a T.
  template <typename Source>
  FieldOptions<T> add(const char* name, Source source) {
    replay_line& line = addLine(name, REPLAY_ROLE_FIELD);
    description_.fillFrom<T>(line, source);
    return {description_, line};
  }
  /// A value behind a getter and a setter, such as a bit-field.
  template <typename Get, typename Set>
  FieldOptions<T> add(const char* name, Get get, Set set) {
    replay_line& line = addLine(name, REPLAY_ROLE_FIELD);
    description_.fillAccessor<T>(line, get, set);
    return {description_, line};
  }

  /// A pointer to an array, and the number of its elements.
  template <typename Pointer, typename Count>
  FieldOptions<T> span(const char* name, Pointer pointer, Count count) {
    replay_line& line = addLine(name, REPLAY_ROLE_FIELD);
    line.shape = REPLAY_SHAPE_SPAN;
    [[maybe_unused]] const auto value = place(line, pointer);
    static_assert(std::is_pointer_v<typename decltype(value)::type>);
    line.element = &description_.lineFor<std::remove_pointer_t<typename decltype(value)::type>>();
    return FieldOptions<T>(description_, line).count(count);
  }

  /// A linked list. `head` points to the first element, or is an Element that is none itself.
  template <typename Head, typename Element>
  FieldOptions<T> list(const char* name, Head head, Element* Element::*next) {
    replay_line& line = addLine(name, REPLAY_ROLE_FIELD);
    [[maybe_unused]] const auto value = place(line, head);
    using Value = typename decltype(value)::type;
    static_assert(std::is_same_v<std::remove_pointer_t<Value>, Element>);
    line.shape = REPLAY_SHAPE_LIST;
    line.has_sentinel = !std::is_pointer_v<Value>;
    line.element = &description_.lineFor<Element>();
    replay_line& link = description_.keep(replay_line{});
    link.kind = REPLAY_KIND_POINTER;
    link.offset = detail::offsetOf(next);
    line.next = &link;
    return {description_, line};
  }

  /// The objects that `iterate(T& object, auto visit)` passes to `visit`, in a fixed order.
  template <typename Element, typename Iterate>
  FieldOptions<T> each(const char* name, Iterate iterate) {
    replay_line& line = addLine(name, REPLAY_ROLE_FIELD);
    line.closure = &description_.keep(iterate);
    line.element = &description_.lineFor<Element>();
    description_.addContainer(line, REPLAY_SHAPE_EACH).each =
        [](const replay_line* self, void* object, replay_visit visit, void* context) {
          (*static_cast<const Iterate*>(self->closure))(
              *static_cast<T*>(object), [&](const Element& element) {
                visit(detail::erased(std::addressof(element)), context);
              });
        };
    return {description_, line};
  }

  /// The fields of a base class.
  template <typename Base>
  void base() {
    static_assert(detail::Described<Base>,
                  "a base needs describeFields; for a container, add a getter that returns it");
    replay_line& line = addLine("base", REPLAY_ROLE_BASE);
    description_.fill<Base>(line);
    line.offset = detail::offsetOfBase<Base, T>();
    line.extent = 0;  // A derived class may use the padding at the end of its base.
  }

  /// A class that a T may really be. List every one, and T too if it can be one itself. The field
  /// "type" shows its name.
  template <typename Derived>
  void subclass(const char* name) {
    static_assert(std::is_polymorphic_v<T>, "without virtual functions, give a tag and its value");
    subclass<Derived>(name, subclasses_.size());
    subclasses_.push_back(identityOf<Derived>());
  }

  /// The integer that says which case applies: a member, or a getter. It replaces typeid.
  template <typename Source>
  void tag(const char* name, const Source& source) {
    description_.fillFrom<T, std::decay_t<Source>>(addLine(name, REPLAY_ROLE_TAG), source);
    hasTag_ = true;
  }
  /// With this value of the tag, a T is really a Derived.
  template <typename Derived, typename Value>
  void subclass(const char* name, Value value) {
    replay_line& line = addCase(name, value);
    line.create = detail::creatorOf<T, Derived>();
    if constexpr (!std::is_same_v<Derived, T>) {
      description_.fill<Derived>(line);
      line.role = REPLAY_ROLE_SUBTYPE;
      line.offset = -detail::offsetOfBase<T, Derived>();
      line.extent = 0;
    }
  }
  /// With this value of the tag, a T also has the fields of this member of a union.
  template <typename Value, typename Member>
  void unionCase(const char* name, Value value, Member member) {
    static_assert(
        std::is_trivially_copyable_v<std::remove_cvref_t<std::invoke_result_t<Member, T&>>>);
    description_.fillFrom<T>(addCase(name, value), member);
  }
  template <typename Value>
  void emptyCase(const char* name, Value value) {
    addCase(name, value);
  }

  /// One of the types of a std::variant. The field "type" shows its name.
  template <typename Alternative>
  void alternative(const char* name) {
    if (!std::exchange(hasTag_, true)) {
      description_.fillAccessor<T>(
          addLine("type", REPLAY_ROLE_TAG), [](const T& value) { return value.index(); },
          [](T& value, std::size_t index) {
            emplace(value, index, std::make_index_sequence<std::variant_size_v<T>>());
          });
    }
    replay_line& line = addCase(name, T(std::in_place_type<Alternative>).index());
    if constexpr (!std::is_empty_v<Alternative>) {
      description_.fillFrom<T>(
          line, [](T& value) -> Alternative& { return std::get<Alternative>(value); });
    }
  }

 private:
  friend class detail::Description;

  replay_line& addLine(const char* name, replay_role role) {
    replay_line& line = lines_.emplace_back();
    line.name = name;
    line.role = role;
    return line;
  }
  template <typename Value>
  replay_line& addCase(const char* name, Value value) {
    replay_line& line = addLine(name, REPLAY_ROLE_CASE);
    line.tag = static_cast<std::int64_t>(value);
    return line;
  }

  /// Notes where a member or a global is. The result serves only to give its type.
  template <typename Value, typename Owner>
  static auto place(replay_line& line, Value Owner::*member) {
    line.offset = detail::offsetOf<T, Value>(member);
    line.extent = sizeof(Value);
    return std::type_identity<Value>();
  }
  template <typename Value>
  static auto place(replay_line& line, Value* global) {
    line.global = global;
    return std::type_identity<Value>();
  }

  template <std::size_t... indices>
  static void emplace(T& value, std::size_t index, std::index_sequence<indices...> /*all*/) {
    ((index == indices ? void(value.template emplace<indices>()) : void()), ...);
  }

#ifdef __cpp_rtti
  template <typename Derived>
  static const std::type_info* identityOf() {
    return &typeid(Derived);
  }
  /// An object of a class that is not listed gets no case, so its fields are never left out
  /// silently.
  void addTagByClass() {
    if (subclasses_.empty()) subclasses_.push_back(&typeid(T));
    tag("type", [known = subclasses_](const T& object) {
      const std::type_info* actual = &typeid(object);
      // Comparing two different types by value may compare their names.
      auto found = std::find(known.begin(), known.end(), actual);
      if (found == known.end()) {
        found = std::find_if(known.begin(), known.end(),
                             [&](const std::type_info* each) { return *each == *actual; });
      }
      return static_cast<std::int32_t>(found - known.begin());
    });
    lines_.back().is_derived = 1;
  }
#else
  template <typename Derived>
  static const std::type_info* identityOf() {
    static_assert(sizeof(Derived) == 0, "without RTTI, give a tag and its value");
    return nullptr;
  }
  void addTagByClass() {}
#endif

  const replay_line* finish() {
    if constexpr (std::is_polymorphic_v<T>) {
      if (!hasTag_ && (!std::is_final_v<T> || !subclasses_.empty())) addTagByClass();
    }
    lines_.emplace_back();
    return description_.keep(std::vector(lines_.begin(), lines_.end())).data();
  }

  detail::Description& description_;
  std::deque<replay_line> lines_;
  std::vector<const std::type_info*> subclasses_;
  bool hasTag_ = false;
};

template <typename First, typename Second>
void describeFields(Fields<std::pair<First, Second>>& fields) {
  fields.add("first", &std::pair<First, Second>::first);
  fields.add("second", &std::pair<First, Second>::second);
}

/// The description of T, which is built on the first call.
template <typename T>
#if defined(__GNUC__) && !defined(_WIN32)
// Two builds of a plug-in in one process would otherwise share one description.
[[gnu::visibility("hidden")]]
#endif
const replay_type*
typeOf() {
  static detail::Description description;
  static const replay_type* const type = description.typeOf<T>();
  return type;
}

}  // namespace replay
