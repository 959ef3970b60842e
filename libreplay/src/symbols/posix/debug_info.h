#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "symbols/module.h"
#include "symbols/posix/address_map.h"
#include "symbols/posix/libdw.h"

namespace replay {

/// The DWARF of one file. Each compilation unit is indexed when it is first needed, since libdw's
/// own search walks a whole unit for every address.
class DebugInfo {
 public:
  /// It borrows both.
  DebugInfo(const Libdw& libdw, Elf* file);

  [[nodiscard]] bool isEmpty() const { return units_.empty(); }
  /// As Module::framesAt. A function's name may be empty.
  Stack framesAt(std::uint64_t address);
  /// Gives the address of the function with that symbol, or zero.
  using FindSymbol = std::function<std::uint64_t(std::string_view)>;
  /// As Module::tailCallsBetween.
  std::vector<std::uint64_t> tailCallsBetween(std::uint64_t caller, std::uint64_t callee,
                                              const FindSymbol& findSymbol);
  std::vector<StackFrame> startsOfLines(const LineFilter& isWanted);

 private:
  /// An instruction that calls a function, or jumps to one.
  struct Site {
    Dwarf_Die entry;
    std::uint64_t address;  ///< It lies within the instruction.
  };
  /// A function's code, or a copy of it that was inlined.
  struct Call {
    Dwarf_Die entry;
    Call* inlinedInto;
    std::optional<std::string> name;
    bool hasInlinedCalls = false;
    std::vector<Site>
        tailCalls;  ///< Those of an inlined copy are listed by the outermost function.
  };
  struct Row {
    std::uint64_t address;
    const char* file;
    int line;  ///< Zero where the code has none.
  };
  struct Unit {
    Dwarf_Die withLines;
    Dwarf_Die withCalls;  ///< It is in a file of its own after `-gsplit-dwarf`.
    bool isIndexed = false;
    std::vector<Row> rows;
    AddressMap<Call*> calls;
    std::unordered_map<std::uint64_t, Dwarf_Die> sites;  ///< By Site::address. No tail calls.
    std::unordered_map<const char*, std::string> paths;
  };

  template <typename Value>
  void assignRanges(Dwarf_Die& entry, AddressMap<Value>& map, Value value);
  template <typename Visit>
  void forEachChild(Dwarf_Die& parent, Visit visit);
  void readRows(Unit& unit);
  void indexCalls(Unit& unit, Dwarf_Die& parent, Call* outer, int depth);
  void indexSite(Unit& unit, Dwarf_Die& site, Call* call);
  Unit* indexedUnitAt(std::uint64_t address);
  /// The outermost function, into which any others at that address were inlined.
  Call* functionAt(std::uint64_t address);
  /// Null if it has no debug information here. Nothing if the call goes through a pointer.
  std::optional<Call*> calleeOf(Dwarf_Die& site, const FindSymbol& findSymbol);
  void indexScopes(Dwarf_Die& parent, Dwarf_Die* scope, int depth);

  const std::string& pathOf(Unit& unit, const char* file);
  bool isLambdaForwarder(Call& call);
  bool isPartOfItsCaller(Call& inlined);
  StackFrame callSiteOf(Unit& unit, Dwarf_Die& inlined);
  Dwarf_Die declarationOf(Dwarf_Die entry);
  std::optional<Dwarf_Die> scopeOf(Dwarf_Die& declaration);
  std::string nameOf(Dwarf_Die function);
  std::optional<Dwarf_Word> numberOf(Dwarf_Die& entry, unsigned attribute) const;
  const char* textOf(Dwarf_Die& entry, unsigned attribute) const;

  const Libdw& libdw_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::deque<Unit> units_;
  AddressMap<Unit*> unitAt_;
  std::deque<Call> calls_;
  /// The code of the indexed units' functions, by the entry that a call site may name.
  std::unordered_map<const void*, Call*> definitions_;
  /// The namespace, class or function around each such entry. A unit is here once it is indexed.
  std::unordered_map<const void*, std::optional<Dwarf_Die>> scopes_;
};

}  // namespace replay
