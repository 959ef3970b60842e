#pragma once

// How <replay/fields.h>, which is the header to include, turns a C++ type into the plain data of a
// description: numbers, pointers, containers and getters. A game calls nothing here.

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

namespace replay {

template <typename T>
class Fields;
template <typename T>
class Names;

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

}  // namespace replay
