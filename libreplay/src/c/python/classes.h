#pragma once

// What is known of a game's classes. The binding describes each one once, in _classes.py.

#include <array>
#include <map>
#include <unordered_map>

#include "interpreter.h"
#include "value_tree.h"

namespace replay::python {

/// Where the attributes of an object, or the items of a dict, go among its value's children.
struct Layout {
  static constexpr std::uint32_t nowhere = UINT32_MAX;

  FormId form = forms::null;
  std::vector<std::uint32_t> positions;
  std::uint32_t idPosition = nowhere;
  /// The declared fields that the object does not hold itself. Its class may have their values.
  std::vector<Object*> absent;
};

/// The attributes that a class's objects usually have.
struct UsualNames {
  std::vector<Object*> names;
  std::vector<Object*> defaults;   ///< What the class itself has under each name, or another value.
  const Layout* layout = nullptr;  ///< Null if the guess is of no use.
};

/// It borrows its objects from the binding's description.
struct Class {
  /// In the order of Reading in _classes.py.
  enum class Reading : std::uint8_t {
    None,
    Bool,
    Int,
    Float,
    Text,
    Enum,
    List,
    Tuple,
    Dict,
    Record,
    Converted,
    Encoded,
    Refusal,
  };

  Object* type = nullptr;
  Reading reading = Reading::None;
  bool isJson = false;        ///< Whether the module json can write it.
  Object* convert = nullptr;  ///< It gives what stands for an object that cannot be read directly.
  std::string name;

  FormId enumForm = forms::null;
  std::unordered_map<Object*, std::uint32_t> members;

  std::vector<Object*> fields;
  std::vector<Object*> slots;
  std::vector<std::string> ignored;
  bool hasDict = false;
  /// With these, attributes can be read without making the object's dict. `defaultsOf` takes a dict
  /// that was made. It gives the names and their defaults, or none if reading one could run code.
  Interpreter::Traverse traverse = nullptr;
  Object* defaultsOf = nullptr;
  std::map<std::size_t, UsualNames> usual;  ///< By their number.
  bool hasIdentity = false;                 ///< Whether an object with an id is written only once.
  bool isNamed = false;                     ///< Whether its objects have the member `$type`.
  FormId nameForm = forms::null;
  FormId referenceForm = forms::null;
  /// Two classes with one signature give the same JSON, so they must not share a place.
  std::string signature;
  std::string fullName;
  std::vector<std::uint64_t> places;

  std::unordered_map<std::string, Layout> layouts;   ///< By the attributes' names.
  std::map<std::vector<std::string>, FormId> forms;  ///< Layouts of one set of names share one.
};

/// An attribute that `object` keeps alive. Throws Raised if there is none.
Object* borrowedMember(const Interpreter& python, Object* object, const char* name);
inline std::uint32_t hashOf(const Object* address) {
  return reinterpret_cast<std::uintptr_t>(address) * 0x9E37'79B9'7F4A'7C15 >> 32;
}
std::vector<Object*> itemsOf(const Interpreter& python, Object* tuple);
/// Throws Raised if `object` is no string of Unicode.
std::string_view textOf(const Interpreter& python, Object* object);

class Classes {
 public:
  /// Borrows its arguments, and adds forms to `tree`. The binding keeps each class and its
  /// description alive.
  Classes(const Interpreter& python, Object* binding, ValueTree& tree);

  /// The class of `object`, or null if it has not been described. It runs no Python code.
  Class* find(Object* object) {
    Object* type = typeOf(object);
    auto& [recentType, recentClass] = recent_[hashOf(type) >> 24];
    if (recentType == type) return recentClass;
    const auto found = known_.find(type);
    if (found == known_.end()) return nullptr;
    recentType = type;
    return recentClass = &found->second;
  }
  Class& of(Object* object);
  bool isString(Object* object) const { return typeOf(object) == stringType_; }

  /// Null if a name is no string.
  const Layout* layoutOf(Class& owner, std::span<Object* const> names);
  /// Notes that `owner` occurs at a place, and returns a class there that looks the same, or null.
  const Class* lookalikeAt(Class& owner, std::uint64_t place);

  void clear() {
    known_.clear();
    recent_ = {};
  }

 private:
  /// As the macro Py_TYPE. That takes a tenth less time for a state than a call for each value.
  Object* typeOf(Object* object) const {
    return *reinterpret_cast<Object**>(reinterpret_cast<char*>(object) + typeOffset_);
  }
  Layout arrange(Class& owner, std::span<Object* const> names);

  const Interpreter& python_;
  Object* describe_;
  Object* stringType_;
  std::size_t typeOffset_ = 0;
  ValueTree& tree_;
  std::unordered_map<Object*, Class> known_;
  std::array<std::pair<Object*, Class*>, 256> recent_{};
  std::string joinedNames_;
};

}  // namespace replay::python
