#pragma once

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include <optional>

#include "os/shared_library.h"

namespace replay {

/// The functions of libdw and libelf. They are loaded and not linked, so that a run that needs no
/// stack starts no slower, and the program runs where they are missing. libdwfl is left out, since
/// it would ask servers for debug information.
struct Libdw {
  /// Nothing if libdw is not installed, or is too old.
  static std::optional<Libdw> load() {
    std::optional<os::SharedLibrary> library = os::SharedLibrary::installed("libdw.so.1");
    if (!library) return std::nullopt;
    Libdw functions{std::move(*library)};
    if (!functions.isComplete) return std::nullopt;
    functions.elf_version(EV_CURRENT);
    return functions;
  }

  template <typename Function>
  Function* find(const char* name) {
    auto* function = library.find<Function>(name);
    isComplete = isComplete && function != nullptr;
    return function;
  }

  os::SharedLibrary library;
  bool isComplete = true;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is the name of a member.
#define REPLAY_LOADED(name) decltype(&::name) name = find<decltype(::name)>(#name)
  REPLAY_LOADED(elf_version);
  REPLAY_LOADED(elf_begin);
  REPLAY_LOADED(elf_end);
  REPLAY_LOADED(elf_getdata);
  REPLAY_LOADED(elf_nextscn);
  REPLAY_LOADED(elf_rawfile);
  REPLAY_LOADED(elf_strptr);
  REPLAY_LOADED(gelf_getshdr);
  REPLAY_LOADED(gelf_getsym);
  REPLAY_LOADED(dwelf_elf_gnu_build_id);
  REPLAY_LOADED(dwelf_elf_gnu_debuglink);
  REPLAY_LOADED(dwarf_attr);
  REPLAY_LOADED(dwarf_attr_integrate);
  REPLAY_LOADED(dwarf_begin_elf);
  REPLAY_LOADED(dwarf_child);
  REPLAY_LOADED(dwarf_diecu);
  REPLAY_LOADED(dwarf_diename);
  REPLAY_LOADED(dwarf_end);
  REPLAY_LOADED(dwarf_filesrc);
  REPLAY_LOADED(dwarf_formaddr);
  REPLAY_LOADED(dwarf_formref_die);
  REPLAY_LOADED(dwarf_formstring);
  REPLAY_LOADED(dwarf_formudata);
  REPLAY_LOADED(dwarf_get_units);
  REPLAY_LOADED(dwarf_getsrcfiles);
  REPLAY_LOADED(dwarf_getsrclines);
  REPLAY_LOADED(dwarf_lineaddr);
  REPLAY_LOADED(dwarf_lineendsequence);
  REPLAY_LOADED(dwarf_lineno);
  REPLAY_LOADED(dwarf_linesrc);
  REPLAY_LOADED(dwarf_onesrcline);
  REPLAY_LOADED(dwarf_ranges);
  REPLAY_LOADED(dwarf_siblingof);
  REPLAY_LOADED(dwarf_tag);
#undef REPLAY_LOADED
};

}  // namespace replay
