#include "symbols/posix/debug_info.h"

#include <algorithm>
#include <utility>

#include "os/paths.h"
#include "symbols/function_name.h"

namespace replay {
namespace {

// A damaged file could nest its entries without end, or let them refer to each other in a ring.
constexpr int deepestEntry = 400;
constexpr int mostReferences = 32;

bool isClassTag(int tag) {
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

bool isScopeTag(int tag) {
  return isClassTag(tag) || tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
         tag == DW_TAG_inlined_subroutine;
}

bool isForwarderName(std::string_view name) { return name == "_FUN" || name == "__invoke"; }

}  // namespace

template <typename Value>
void DebugInfo::assignRanges(Dwarf_Die& entry, AddressMap<Value>& map, Value value) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (std::ptrdiff_t at = 0; (at = libdw_.dwarf_ranges(&entry, at, &base, &start, &end)) > 0;)
    map.assign(start, end, value);
}

template <typename Visit>
void DebugInfo::forEachChild(Dwarf_Die& parent, Visit visit) {
  Dwarf_Die child;
  for (int status = libdw_.dwarf_child(&parent, &child); status == 0;
       status = libdw_.dwarf_siblingof(&child, &child)) {
    visit(child, libdw_.dwarf_tag(&child));
  }
}

DebugInfo::DebugInfo(const Libdw& libdw, Elf* file)
    : libdw_(libdw), dwarf_(libdw.dwarf_begin_elf(file, DWARF_C_READ, nullptr), libdw.dwarf_end) {
  // Clang writes no table of the units' addresses, so each unit is asked.
  Dwarf_CU* handle = nullptr;
  Dwarf_Die entry;
  Dwarf_Die split;
  std::uint8_t type = 0;
  while (libdw_.dwarf_get_units(dwarf_.get(), handle, &handle, nullptr, &type, &entry, &split) ==
         0) {
    const bool isSplit = type == DW_UT_skeleton && split.addr != nullptr;
    assignRanges(entry, unitAt_, &units_.emplace_back(Unit{entry, isSplit ? split : entry}));
  }
}

void DebugInfo::readRows(Unit& unit) {
  Dwarf_Lines* lines = nullptr;
  std::size_t count = 0;
  if (!unit.rows.empty() || libdw_.dwarf_getsrclines(&unit.withLines, &lines, &count) != 0) return;
  bool hasEnded = true;
  for (std::size_t index = 0; index < count; ++index) {
    Dwarf_Line* line = libdw_.dwarf_onesrcline(lines, index);
    Row row{.file = libdw_.dwarf_linesrc(line, nullptr, nullptr)};
    bool isEnd = false;
    libdw_.dwarf_lineaddr(line, &row.address);
    libdw_.dwarf_lineendsequence(line, &isEnd);
    if (!isEnd && row.file != nullptr) libdw_.dwarf_lineno(line, &row.line);
    // Clang gives line 0 to code that it has merged from several lines. The one before is near.
    if (row.line != 0 || isEnd || hasEnded) unit.rows.push_back(row);
    hasEnded = isEnd;
  }
}

void DebugInfo::indexCalls(Unit& unit, Dwarf_Die& parent, Call* outer, int depth) {
  if (depth == deepestEntry) return;
  forEachChild(parent, [&](Dwarf_Die& child, int tag) {
    Call* call = outer;
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
      call = &calls_.emplace_back(Call{child, tag == DW_TAG_subprogram ? nullptr : outer});
      assignRanges(child, unit.calls, call);
      if (call->inlinedInto != nullptr) call->inlinedInto->hasInlinedCalls = true;
      Dwarf_Attribute code;
      if (tag == DW_TAG_subprogram && (libdw_.dwarf_attr(&child, DW_AT_low_pc, &code) != nullptr ||
                                       libdw_.dwarf_attr(&child, DW_AT_ranges, &code) != nullptr)) {
        definitions_[child.addr] = call;
        // A function that GCC has copied has several. They make the same calls, so any will do.
        definitions_[declarationOf(child).addr] = call;
      }
    }
    if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site) indexSite(unit, child, call);
    if (isScopeTag(tag) || tag == DW_TAG_lexical_block) indexCalls(unit, child, call, depth + 1);
  });
}

void DebugInfo::indexSite(Unit& unit, Dwarf_Die& site, Call* call) {
  Dwarf_Attribute value;
  Dwarf_Addr address = 0;
  const auto has = [&](unsigned name) { return libdw_.dwarf_attr(&site, name, &value) != nullptr; };
  const bool isTail = has(DW_AT_call_tail_call) || has(DW_AT_GNU_tail_call);
  const bool isAfterCall = has(DW_AT_call_return_pc) || has(DW_AT_low_pc);
  if (call == nullptr || (!isAfterCall && !has(DW_AT_call_pc)) ||
      libdw_.dwarf_formaddr(&value, &address) != 0) {
    return;
  }
  if (isAfterCall) --address;
  while (call->inlinedInto != nullptr) call = call->inlinedInto;
  if (isTail) {
    call->tailCalls.push_back({site, address});
  } else {
    unit.sites.emplace(address, site);
  }
}

void DebugInfo::indexScopes(Dwarf_Die& parent, Dwarf_Die* scope, int depth) {
  if (depth == deepestEntry) return;
  forEachChild(parent, [&](Dwarf_Die& child, int tag) {
    if (tag == DW_TAG_lexical_block) indexScopes(child, scope, depth + 1);
    if (!isScopeTag(tag)) return;
    if (scope != nullptr && tag != DW_TAG_inlined_subroutine) scopes_.emplace(child.addr, *scope);
    indexScopes(child, &child, depth + 1);
  });
}

std::optional<Dwarf_Die> DebugInfo::scopeOf(Dwarf_Die& declaration) {
  Dwarf_Die unit;
  if (libdw_.dwarf_diecu(&declaration, &unit, nullptr, nullptr) == nullptr) return std::nullopt;
  if (scopes_.try_emplace(unit.addr).second) indexScopes(unit, nullptr, 0);
  const auto found = scopes_.find(declaration.addr);
  return found != scopes_.end() ? found->second : std::nullopt;
}

Dwarf_Die DebugInfo::declarationOf(Dwarf_Die entry) {
  for (int step = 0; step < mostReferences; ++step) {
    Dwarf_Attribute reference;
    Dwarf_Die target;
    const auto has = [&](unsigned name) {
      return libdw_.dwarf_attr(&entry, name, &reference) != nullptr;
    };
    if (!has(DW_AT_abstract_origin) && !has(DW_AT_specification) && !has(DW_AT_signature)) break;
    if (libdw_.dwarf_formref_die(&reference, &target) == nullptr) break;
    entry = target;
  }
  return entry;
}

const char* DebugInfo::textOf(Dwarf_Die& entry, unsigned attribute) const {
  Dwarf_Attribute value;
  return libdw_.dwarf_formstring(libdw_.dwarf_attr_integrate(&entry, attribute, &value));
}

std::string DebugInfo::nameOf(Dwarf_Die function) {
  std::string name;
  bool hasScope = false;
  std::optional<Dwarf_Die> entry = function;
  for (int depth = 0; entry && depth < mostReferences; ++depth) {
    Dwarf_Die declaration = declarationOf(*entry);
    const char* text = libdw_.dwarf_diename(&declaration);
    const std::string part(withoutTemplateArguments(text != nullptr ? text : ""));
    if (!part.empty()) {
      hasScope = !name.empty();
      name.insert(0, hasScope ? part + "::" : part);
    } else if (isClassTag(libdw_.dwarf_tag(&declaration)) &&
               (name.starts_with("operator") || isForwarderName(name))) {
      name.clear();  // This is a lambda, which counts as the function around it.
      hasScope = false;
    } else if (libdw_.dwarf_tag(&declaration) == DW_TAG_subprogram) {
      // Clang leaves a function unnamed here if it has inlined every call of it.
      name.clear();
      hasScope = false;
      break;
    }
    entry = scopeOf(declaration);
  }
  // With only line tables there are no classes and namespaces, but the symbol names them.
  const char* symbol = textOf(function, DW_AT_linkage_name);
  if (!hasScope && symbol != nullptr && std::string_view(symbol).starts_with("_Z"))
    return sourceNameOfSymbol(symbol);
  return name;
}

const std::string& DebugInfo::pathOf(Unit& unit, const char* file) {
  const auto [entry, isNew] = unit.paths.try_emplace(file);
  if (isNew && file != nullptr) {
    const char* folder = textOf(unit.withLines, DW_AT_comp_dir);
    const bool isWhole = file[0] == '/' || folder == nullptr;
    entry->second = os::normalPath(isWhole ? file : os::joinPath(folder, file));
  }
  return entry->second;
}

std::optional<Dwarf_Word> DebugInfo::numberOf(Dwarf_Die& entry, unsigned attribute) const {
  Dwarf_Attribute value;
  Dwarf_Word number = 0;
  if (libdw_.dwarf_formudata(libdw_.dwarf_attr_integrate(&entry, attribute, &value), &number) != 0)
    return std::nullopt;
  return number;
}

// GCC may split a function, and describes the rest as called from the function's own heading.
bool DebugInfo::isPartOfItsCaller(Call& inlined) {
  return numberOf(inlined.entry, DW_AT_call_line) == numberOf(inlined.entry, DW_AT_decl_line) &&
         declarationOf(inlined.entry).addr == declarationOf(inlined.inlinedInto->entry).addr;
}

StackFrame DebugInfo::callSiteOf(Unit& unit, Dwarf_Die& inlined) {
  const std::optional<Dwarf_Word> file = numberOf(inlined, DW_AT_call_file);
  const std::optional<Dwarf_Word> line = numberOf(inlined, DW_AT_call_line);
  Dwarf_Files* files = nullptr;
  if (!file || !line || libdw_.dwarf_getsrcfiles(&unit.withLines, &files, nullptr) != 0) {
    return {};
  }
  return {.file = pathOf(unit, libdw_.dwarf_filesrc(files, *file, nullptr, nullptr)),
          .line = static_cast<int>(*line)};
}

std::vector<StackFrame> DebugInfo::startsOfLines(const LineFilter& isWanted) {
  std::vector<StackFrame> starts;
  for (Unit& unit : units_) {
    readRows(unit);
    for (const auto& [address, file, line] : unit.rows) {
      // A unit keeps the rows of functions that the linker has dropped.
      if (line != 0 && isWanted(pathOf(unit, file), line) && unitAt_.at(address) == &unit)
        starts.push_back({.file = pathOf(unit, file), .line = line, .address = address});
    }
  }
  return starts;
}

// The compiler makes such a function for a lambda that is used as a function pointer.
bool DebugInfo::isLambdaForwarder(Call& call) {
  const char* name = textOf(call.entry, DW_AT_name);
  return name != nullptr && isForwarderName(name);
}

DebugInfo::Unit* DebugInfo::indexedUnitAt(std::uint64_t address) {
  Unit* unit = unitAt_.at(address).value_or(nullptr);
  if (unit != nullptr && !std::exchange(unit->isIndexed, true)) {
    readRows(*unit);
    indexCalls(*unit, unit->withCalls, nullptr, 0);
  }
  return unit;
}

Stack DebugInfo::framesAt(std::uint64_t address) {
  Stack frames(1);
  Unit* unit = indexedUnitAt(address);
  if (unit == nullptr) return frames;
  const auto next = std::ranges::upper_bound(unit->rows, address, {}, &Row::address);
  if (next != unit->rows.begin() && std::prev(next)->line != 0)
    frames[0] = {.file = pathOf(*unit, std::prev(next)->file), .line = std::prev(next)->line};
  for (Call* call = unit->calls.at(address).value_or(nullptr); call != nullptr;
       call = call->inlinedInto) {
    // The lambda has a frame already, unless this is a part of its body that has lost its entry.
    if (call->inlinedInto == nullptr && (frames.size() > 1 || !call->hasInlinedCalls) &&
        isLambdaForwarder(*call)) {
      frames.pop_back();
      break;
    }
    if (!call->name) call->name = nameOf(call->entry);
    frames.back().function = *call->name;
    if (call->inlinedInto != nullptr && !isPartOfItsCaller(*call))
      frames.push_back(callSiteOf(*unit, call->entry));
  }
  return frames;
}

DebugInfo::Call* DebugInfo::functionAt(std::uint64_t address) {
  const Unit* unit = indexedUnitAt(address);
  Call* call = unit != nullptr ? unit->calls.at(address).value_or(nullptr) : nullptr;
  while (call != nullptr && call->inlinedInto != nullptr) call = call->inlinedInto;
  return call;
}

std::optional<DebugInfo::Call*> DebugInfo::calleeOf(Dwarf_Die& site, const FindSymbol& findSymbol) {
  Dwarf_Attribute reference;
  Dwarf_Die origin;
  if ((libdw_.dwarf_attr(&site, DW_AT_call_origin, &reference) == nullptr &&
       libdw_.dwarf_attr(&site, DW_AT_abstract_origin, &reference) == nullptr) ||
      libdw_.dwarf_formref_die(&reference, &origin) == nullptr) {
    return std::nullopt;
  }
  for (const void* key : {origin.addr, declarationOf(origin).addr}) {
    if (const auto found = definitions_.find(key); found != definitions_.end())
      return found->second;
  }
  const char* symbol = textOf(origin, DW_AT_linkage_name);
  if (symbol == nullptr) symbol = textOf(origin, DW_AT_name);
  return symbol != nullptr ? functionAt(findSymbol(symbol)) : nullptr;
}

std::vector<std::uint64_t> DebugInfo::tailCallsBetween(std::uint64_t caller, std::uint64_t callee,
                                                       const FindSymbol& findSymbol) {
  const Call* last = functionAt(callee);
  Unit* unit = indexedUnitAt(caller);
  if (last == nullptr || unit == nullptr || !unit->sites.contains(caller)) return {};
  const auto isSame = [&](const Call* a, const Call* b) {
    return declarationOf(a->entry).addr == declarationOf(b->entry).addr;
  };
  std::vector<const Call*> entered;
  std::vector<std::uint64_t> way;
  std::optional<std::vector<std::uint64_t>> onlyWay;
  int stepsLeft = 1000;
  // It returns false once the way is in doubt.
  const auto follow = [&](const auto& self, Dwarf_Die& site) -> bool {
    const std::optional<Call*> function = calleeOf(site, findSymbol);
    if (!function || --stepsLeft < 0) return false;
    if (*function == nullptr || std::ranges::count(entered, *function) > 0) return true;
    if (isSame(*function, last)) return !std::exchange(onlyWay, way);
    entered.push_back(*function);
    for (Site& next : (*function)->tailCalls) {
      way.push_back(next.address);
      if (!self(self, next.entry)) return false;
      way.pop_back();
    }
    entered.pop_back();
    return true;
  };
  if (!follow(follow, unit->sites.at(caller)) || !onlyWay) return {};
  std::vector<std::uint64_t> addresses;
  std::ranges::reverse(*onlyWay);
  for (const std::uint64_t address : *onlyWay) {
    // A jump to a part that GCC has split off is no call in the source.
    const Call* from = functionAt(address);
    if (from == nullptr) return {};
    if (!isSame(from, last)) addresses.push_back(address);
    last = from;
  }
  return addresses;
}

}  // namespace replay
