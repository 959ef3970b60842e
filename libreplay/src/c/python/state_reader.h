#pragma once

#include "classes.h"

namespace replay::python {

/// Copies Python's objects into a ValueTree.
///
/// It reads level by level. Python code, which may free any object, runs only between two
/// containers, and every object that is still to be read is held until releaseObjects().
class StateReader {
 public:
  /// Borrows `python`, and `binding`, which is a Packer of _packer.py.
  StateReader(const Interpreter& python, Object* binding);

  /// Throws Raised, or Error with a message that starts with a path such as ".units[3]". Call
  /// releaseObjects() afterwards in any case. The result is valid until the next call. A dict's key
  /// is stored as a copy in text, so it may hold no object with an id.
  const ValueTree& read(Object* state, bool isKey = false);
  /// Throws Error if two keys of a dict in the last state have one name in JSON.
  void requireDistinctKeys() const;
  /// Whether the module json can write all of the last state.
  [[nodiscard]] bool isJson() const { return isJson_; }
  /// No destructor does this, since Python ends a daemon thread by unwinding it without the GIL.
  void releaseObjects();

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// An object that is read after its parent.
  struct Visit {
    Object* object;
    std::uint32_t value;   ///< Its index in the tree.
    std::uint32_t parent;  ///< The index of its parent's visit.
    std::uint64_t place;   ///< Stands for the nearest field above it, of a record or the root.
    std::uint32_t wave;    ///< Visits are made wave by wave.
    std::uint16_t level;
    bool isKey;
    bool wasPutOff;
  };
  /// The visit to an object with an id that gives all of its fields.
  struct Home {
    Object* object;
    const Class* owner;
    std::uint32_t visit;
    std::uint32_t id;
  };
  struct Reference {
    std::uint32_t value;
    std::uint32_t home;
  };
  /// It spares comparing names by their text. Its names are held.
  struct RecentLayout {
    std::uint64_t reading = 0;
    const Class* owner = nullptr;
    std::vector<Object*> names;
    const Layout* layout = nullptr;
  };

  Object* hold(Object* owned);
  Value valueOf(Object* object);
  Value keyOf(Object* object);
  Value unread(Object* object);
  void store(std::uint32_t index, const Value& value, bool isKey = false);
  void planVisit(std::uint32_t index, const Value& value, bool isKey);
  std::uint32_t beginChildren(FormId form, std::size_t count);

  void visit();
  void visitKey(const Class& owner);
  void visitSequence(FormId form);
  void visitDict(Class& owner);
  void visitRecord(Class& owner);
  void visitEncoded();
  const Layout& gatherAttributes(Class& owner, std::span<Object* const> fetched);
  const Layout* gatherUsualAttributes(const Class& owner);
  void gatherItems(Object* dict);
  const Layout* layoutOfGathered(Class& owner);
  void storeGathered(const Class& owner, const Layout& layout);
  std::uint32_t& homeOf(Object* object);
  void referTo(std::uint32_t home, bool mayMove);
  [[nodiscard]] bool isBetterHome(const Visit& one, const Visit& other) const;
  void resolveReferences();

  [[nodiscard]] std::string pathOf(std::uint32_t index) const;
  [[noreturn]] void refuse(std::uint32_t index, std::string_view problem) const;

  const Interpreter& python_;
  Object* nameOfKey_;
  Object* attributeError_;
  ValueTree tree_;
  Classes classes_;
  std::unordered_map<std::string, FormId> blockForms_;  // By their content's type.
  std::array<RecentLayout, 61> recentLayouts_;
  std::uint64_t readings_ = 0;

  bool isJson_ = true;
  bool readsKey_ = false;
  std::vector<Object*> held_;
  std::vector<Visit> visits_;
  std::vector<Visit> putOff_;
  Visit now_{};
  std::uint32_t nowIndex_ = none;
  std::vector<Object*> gatheredNames_;
  std::vector<Value> gatheredValues_;
  std::vector<Home> homes_;
  std::vector<std::uint32_t> homeIndex_;  // A hash table with open addressing.
  std::vector<Reference> references_;
};

}  // namespace replay::python
