#pragma once

// The C++ side of <replay/fields.h>, which is the header to include. It links nothing.
//
// A type is described by a function `describeFields(replay::Fields<T>&)`, which is a static member
// of T, or stands in T's namespace or in `replay`. An enum or a type of function pointer gets its
// names from `describeFields(replay::Names<T>&)`.

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>
#include <vector>

namespace replay {

template <typename T>
class Fields;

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

namespace detail {

template <typename T>
concept DescribesItself = requires(Fields<T>& fields) {
  T::describeFields(fields);
};
template <typename T>
concept Described = DescribesItself<T> || requires(Fields<T>& fields) {
  describeFields(fields);
};
template <typename T>
concept Named = requires(Names<T>& names) {
  describeFields(names);
};

template <typename T, template <typename...> typename Template>
inline constexpr bool isA = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool isA<Template<Arguments...>, Template> = true;
template <typename T>
inline constexpr bool isStdArray = false;
template <typename T, std::size_t length>
inline constexpr bool isStdArray<std::array<T, length>> = true;

template <typename Owner>
Owner ownerOf(void (Owner::*member)());
/// It derives from a standard container, and has more than the elements.
template <typename T>
concept ExtendsContainer =
    std::is_same_v<typename T::allocator_type, std::allocator<typename T::value_type>> &&
    (sizeof(decltype(ownerOf(&T::clear))) < sizeof(T));

template <typename T>
void* erased(const T* pointer) {
  return const_cast<T*>(pointer);
}

/// In every ABI, a pointer to a member of a class with no virtual base is that member's offset.
template <typename T, typename Value>
std::ptrdiff_t offsetOf(Value T::*member) {
  using Offset = std::conditional_t<sizeof member == 4, std::int32_t, std::int64_t>;
  return static_cast<std::ptrdiff_t>(std::bit_cast<Offset>(member));
}

template <typename Base, typename Derived>
std::ptrdiff_t offsetOfBase() {
  static_assert(
      requires(Base * base) { static_cast<Derived*>(base); },
      "a described base must be public and not virtual");
  std::allocator<Derived> allocator;
  Derived* room = allocator.allocate(1);
  const std::ptrdiff_t offset =
      reinterpret_cast<char*>(static_cast<Base*>(room)) - reinterpret_cast<char*>(room);
  allocator.deallocate(room, 1);
  return offset;
}

template <typename Base, typename Derived>
auto creatorOf() -> void* (*)() {
  if constexpr (std::is_default_constructible_v<Derived> &&
                (std::is_same_v<Base, Derived> || std::has_virtual_destructor_v<Base>)) {
    return []() -> void* { return static_cast<Base*>(new Derived()); };
  } else {
    return nullptr;
  }
}

template <typename Container>
void visitEach(const replay_line* /*line*/, void* container, replay_visit visit, void* context) {
  for (auto&& element : *static_cast<Container*>(container)) {
    if constexpr (std::is_same_v<Container, std::vector<bool>>) {
      bool value = element;
      visit(&value, context);
      if (value != element) element = value;
    } else {
      visit(erased(std::addressof(element)), context);
    }
  }
}

/// The order of a hash table depends on its past and on the standard library.
template <typename Table>
void visitSorted(const replay_line* /*line*/, void* table, replay_visit visit, void* context) {
  using Entry = typename Table::value_type;
  static_assert(
      requires(const typename Table::key_type& key) { key < key; },
      "the key of a described hash table needs operator<, to give its entries a fixed order");
  std::vector<const Entry*> entries;
  entries.reserve(static_cast<Table*>(table)->size());
  for (const Entry& entry : *static_cast<Table*>(table)) entries.push_back(std::addressof(entry));
  std::sort(entries.begin(), entries.end(), [](const Entry* left, const Entry* right) {
    if constexpr (requires { typename Table::mapped_type; }) {
      return left->first < right->first;
    } else {
      return *left < *right;
    }
  });
  for (const Entry* entry : entries) visit(erased(entry), context);
}

/// Builds and owns the description of one type, and of all that it refers to.
class Description {
 public:
  template <typename T>
  const replay_type* typeOf() {
    static char identity = 0;
    replay_type*& type = types_[&identity];
    if (type != nullptr) return type;
    type =
        &keep(replay_type{REPLAY_ABI_VERSION, nullptr, sizeof(T), nullptr, !std::is_trivial_v<T>});
    Fields<T> fields(*this);
    if constexpr (DescribesItself<T>) {
      T::describeFields(fields);
    } else if constexpr (Described<T>) {
      describeFields(fields);
    } else {
      fill<T>(fields.addLine("", REPLAY_ROLE_WHOLE));
    }
    type->lines = fields.finish();
    return type;
  }

  template <typename T>
  T& keep(T value) {
    auto kept = std::make_shared<T>(std::move(value));
    kept_.push_back(kept);
    return *kept;
  }

  /// Makes `line` describe a V.
  template <typename Qualified>
  void fill(replay_line& line) {
    using V = std::remove_cv_t<Qualified>;
    line.size = line.extent = sizeof(V);
    if constexpr (std::is_arithmetic_v<V> || std::is_enum_v<V>) {
      line.kind = kindOf<V>();
      addNames<V>(line);
    } else if constexpr (std::is_same_v<std::remove_extent_t<V>, char>) {
      line.kind = REPLAY_KIND_CHARS;
    } else if constexpr (std::is_pointer_v<V>) {
      fillPointer<std::remove_cv_t<std::remove_pointer_t<V>>>(line);
    } else if constexpr (Described<V>) {
      line.kind = REPLAY_KIND_OBJECT;
      line.type = typeOf<V>();
    } else if constexpr (std::is_array_v<V> || isStdArray<V>) {
      using Element = std::remove_reference_t<decltype(std::declval<V&>()[0])>;
      line.shape = REPLAY_SHAPE_ARRAY;
      line.length = sizeof(V) / sizeof(Element);
      line.element = &lineFor<Element>();
    } else if constexpr (isA<V, std::optional> || isA<V, std::unique_ptr> ||
                         isA<V, std::shared_ptr>) {
      fillOptional<V>(line);
    } else if constexpr (ExtendsContainer<V>) {
      static_assert(Described<V>, "this container has members of its own; give it describeFields");
    } else if constexpr (requires { typename V::key_type; }) {
      fillMap<V>(line);
    } else if constexpr (requires(V & value) { value.begin(); }) {
      fillSequence<V>(line);
    } else if constexpr (requires { typename V::period; }) {
      fillAs<V, typename V::rep>(line);  // A duration or a time point.
    } else if constexpr (requires { typename V::container_type; }) {
      static_assert(
          !requires { typename V::value_compare; },
          "the order inside a priority_queue differs between libraries; use a std::set");
      fillAs<V, typename V::container_type>(line);  // A queue or a stack.
    } else {
      static_assert(Described<V>,
                    "this type needs a function describeFields(replay::Fields<T>&), in its own "
                    "namespace or in the namespace replay");
    }
  }

  template <typename V>
  replay_line& lineFor() {
    replay_line& line = keep(replay_line{});
    line.name = "";
    fill<V>(line);
    return line;
  }

  /// Makes `line` describe a member of T, a global, or what a getter returns.
  template <typename T, typename Source>
  void fillFrom(replay_line& line, const Source& source) {
    if constexpr (std::is_member_object_pointer_v<Source>) {
      using V = std::remove_reference_t<std::invoke_result_t<Source, T&>>;
      line.offset = offsetOf<T, V>(source);
      fill<V>(line);
    } else if constexpr (std::is_invocable_v<Source, T&>) {
      fillAccessor<T>(line, source, nullptr);
    } else {
      line.global = source;
      fill<std::remove_pointer_t<Source>>(line);
    }
  }

  template <typename T, typename Get, typename Set>
  void fillAccessor(replay_line& line, const Get& get, const Set& set) {
    using Result = std::invoke_result_t<Get, T&>;
    using V = std::remove_cvref_t<Result>;
    using Closure = std::pair<Get, Set>;
    replay_container& access = addContainer(line, REPLAY_SHAPE_ACCESSOR);
    line.closure = &keep(Closure(get, set));
    line.element = &lineFor<V>();
    line.is_copy = !std::is_lvalue_reference_v<Result> || !std::is_null_pointer_v<Set>;
    access.each = [](const replay_line* self, void* object, replay_visit visit, void* context) {
      auto&& value =
          std::invoke(static_cast<const Closure*>(self->closure)->first, *static_cast<T*>(object));
      visit(erased(std::addressof(value)), context);
    };
    if constexpr (std::is_integral_v<V> || std::is_enum_v<V>) {
      access.integer = [](const replay_line* self, void* object) {
        return static_cast<std::int64_t>(std::invoke(
            static_cast<const Closure*>(self->closure)->first, *static_cast<T*>(object)));
      };
    }
    if constexpr (!std::is_null_pointer_v<Set>) {
      access.edit = [](const replay_line* self, void* object, replay_visit visit, void* context) {
        const auto& closure = *static_cast<const Closure*>(self->closure);
        V value = std::invoke(closure.first, *static_cast<T*>(object));
        visit(std::addressof(value), context);
        std::invoke(closure.second, *static_cast<T*>(object), std::move(value));
      };
    } else if constexpr (std::is_same_v<Result, V&>) {
      access.edit = access.each;
    }
  }

  replay_container& addContainer(replay_line& line, replay_shape shape) {
    replay_container& container = keep(replay_container{});
    line.shape = shape;
    line.container = &container;
    return container;
  }

 private:
  template <typename V>
  static constexpr replay_kind kindOf() {
    if constexpr (std::is_enum_v<V>) return kindOf<std::underlying_type_t<V>>();
    if (std::is_same_v<V, bool>) return REPLAY_KIND_BOOL;
    if (std::is_floating_point_v<V>) return REPLAY_KIND_REAL;
    if (std::is_same_v<V, long>) return REPLAY_KIND_LONG;
    if (std::is_same_v<V, unsigned long>) return REPLAY_KIND_UNSIGNED_LONG;
    return std::is_signed_v<V> || std::is_same_v<V, char> ? REPLAY_KIND_SIGNED
                                                          : REPLAY_KIND_UNSIGNED;
  }

  /// Describes a wrapper as its only member.
  template <typename Wrapper, typename Member>
  void fillAs(replay_line& line) {
    static_assert(sizeof(Wrapper) == sizeof(Member),
                  "this type has members of its own; give it describeFields");
    fill<Member>(line);
  }

  template <typename V>
  void addNames(replay_line& line) {
    if constexpr (Named<V>) {
      auto& list = keep(std::vector<replay_name>());
      Names<V> names(list);
      describeFields(names);
      list.emplace_back();
      line.names = list.data();
    }
  }

  template <typename Target>
  void fillPointer(replay_line& line) {
    if constexpr (std::is_same_v<Target, char>) {
      line.kind = REPLAY_KIND_C_STRING;
    } else if constexpr (std::is_function_v<Target>) {
      addNames<Target*>(line);
    } else if constexpr (Described<Target>) {
      line.target = typeOf<Target>();
    }
  }

  template <typename V>
  void fillOptional(replay_line& line) {
    using Element = std::remove_cvref_t<decltype(*std::declval<V&>())>;
    replay_container& holder = addContainer(line, REPLAY_SHAPE_OPTIONAL);
    line.element = &lineFor<Element>();
    holder.data = [](void* self, std::size_t* /*count*/) {
      const V& value = *static_cast<V*>(self);
      return value ? erased(std::addressof(*value)) : nullptr;
    };
    if constexpr (std::is_same_v<V, std::unique_ptr<Element>>) {
      static_assert(sizeof(V) == sizeof(void*));
      holder.data = nullptr;  // It is read as the plain pointer that it holds, which is faster.
      line.create = creatorOf<Element, Element>();
      holder.adopt = [](void* self, void* object) {
        static_cast<V*>(self)->reset(static_cast<Element*>(object));
      };
    } else if constexpr (requires(V & value) { value.emplace(); }) {
      holder.reset = [](void* self, std::size_t count) {
        count == 0 ? static_cast<V*>(self)->reset() : void(static_cast<V*>(self)->emplace());
      };
    }
  }

  template <typename V>
  void fillSequence(replay_line& line) {
    using Element = typename V::value_type;
    constexpr bool isText = std::is_same_v<Element, char> && requires { typename V::traits_type; };
    replay_container& sequence =
        addContainer(line, isText                                 ? REPLAY_SHAPE_STRING
                           : std::is_same_v<V, std::vector<bool>> ? REPLAY_SHAPE_EACH
                                                                  : REPLAY_SHAPE_SEQUENCE);
    line.element = &lineFor<Element>();
    if constexpr (requires(V & value) { erased(value.data()); }) {
      sequence.data = [](void* self, std::size_t* count) {
        *count = static_cast<V*>(self)->size();
        return erased(static_cast<V*>(self)->data());
      };
    } else {
      sequence.each = visitEach<V>;
    }
    if constexpr (std::is_default_constructible_v<Element> &&
                  requires(V & value) { value.resize(1); }) {
      sequence.reset = [](void* self, std::size_t count) {
        static_cast<V*>(self)->clear();
        static_cast<V*>(self)->resize(count);
      };
    }
  }

  template <typename V>
  void fillMap(replay_line& line) {
    using Key = typename V::key_type;
    using Entry = typename V::value_type;
    static_assert(!std::is_pointer_v<Key>, "the order of addresses differs from run to run");
    static_assert(
        requires(V & value, Entry & entry) { value.insert(std::move(entry)).second; },
        "a container with repeated keys cannot be described");
    replay_container& map = addContainer(line, REPLAY_SHAPE_MAP);
    replay_line& key = lineFor<Key>();
    line.key = &key;
    if constexpr (requires { typename V::hasher; }) {
      map.each = visitSorted<V>;
    } else {
      map.each = visitEach<V>;
    }
    if constexpr (requires { typename V::mapped_type; }) {
      replay_line& value = lineFor<typename V::mapped_type>();
      key.offset = offsetOf<Entry>(&Entry::first);
      value.offset = offsetOf<Entry>(&Entry::second);
      line.element = &value;
    }
    if constexpr (std::is_default_constructible_v<Entry>) {
      map.reset = [](void* self, std::size_t /*count*/) { static_cast<V*>(self)->clear(); };
      map.entry = [](void* self, replay_visit visit, void* context) {
        Key wanted{};
        visit(&wanted, context);
        if constexpr (requires { typename V::mapped_type; }) {
          return erased(&*static_cast<V*>(self)->try_emplace(std::move(wanted)).first);
        } else {
          return erased(&*static_cast<V*>(self)->insert(std::move(wanted)).first);
        }
      };
    }
  }

  std::map<const void*, replay_type*> types_;
  std::vector<std::shared_ptr<void>> kept_;
};

}  // namespace detail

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
  FieldOptions& anyNumber() { return set(innermost().takes_any_number, 1); }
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
