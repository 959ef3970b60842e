#include <algorithm>
#include <initializer_list>

#include "os/system_module.h"
#include "symbols/symbols.h"

namespace replay {
namespace {

using Texts = std::initializer_list<std::string_view>;

bool beginsWithAny(std::string_view text, Texts starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool containsAny(std::string_view text, Texts parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool isLibraryFile(std::string path) {
  std::ranges::replace(path, '\\', '/');
  // Python's `<frozen os>` and Lua's `[C]` are no files.
  if (beginsWithAny(path,
                    {"/usr/include/", "/usr/lib/gcc/", "/rustc/", "<frozen ", "[C]", "[builtin"}))
    return true;
  path.insert(path.begin(), '/');
  if (containsAny(path, {"/include/c++/", "/lib/clang/", "/sysroot/usr/include/", "/libreplay/src/",
                         "/include/replay/", "/libreplay/gameplay/", "/libreplay/bindings/",
                         "/replay/bindings/", "/tools/replay/main.cpp", "/addons/replay/",
                         "/node_modules/libreplay/"})) {
    return true;
  }
  // The bindings may have been copied anywhere.
  if (path.ends_with(".py") && containsAny(path, {"/libreplay/_"})) return true;
  if (path.ends_with(".lua") &&
      containsAny(path, {"/replay.lua", "/replay/packed/", "/lua/replay/", "/replay/plugin.lua",
                         "/replay/hosting.lua", "/replay/game.lua", "/replay/state.lua"})) {
    return true;
  }
  // A game that is installed with pip lies within Python's own folder.
  return containsAny(path, {"/lib/python3", "/lib64/python3", "/Lib/"}) && path.ends_with(".py") &&
         !containsAny(path, {"/site-packages/", "/dist-packages/"});
}

bool isStandardFunction(std::string_view name) {
  return beginsWithAny(name, {"std::", "__gnu_cxx::", "__cxa_", "__cxxabiv1::", "__libc_", "__asan",
                              "__ubsan", "__sanitizer", "__interceptor_", "_Unwind_", "System.",
                              "Mono.", "Replay."}) ||
         name == "_start";
}

/// A game that is built in shares its module with Replay, and may lack debug information.
bool isNamedAsReplays(std::string_view name) {
  constexpr std::string_view ours = "replay::";
  if (!name.starts_with(ours)) {
    return beginsWithAny(name, {"kj::", "capnp::", "fmt::", "CLI::", "simdjson::"});
  }
  // The games that come with Replay have namespaces of their own within its namespace.
  name.remove_prefix(ours.size());
  const std::size_t end = name.find("::");
  const bool isInNamespace = end != name.npos && name.front() >= 'a' && name.front() <= 'z';
  return !isInNamespace ||
         beginsWithAny(name, {"c::", "cli::", "detail::", "fields::", "gameplay::", "libretro::",
                              "os::", "packed::", "play::", "protocol::", "python::", "report::",
                              "spectate::", "wire::"});
}

}  // namespace

bool isGameCode(const StackFrame& frame) {
  if (os::isSystemModule(frame.module) || isStandardFunction(frame.function) ||
      isNamedAsReplays(frame.function)) {
    return false;
  }
  if (!frame.file.empty()) return !isLibraryFile(frame.file);
  // With no file, `main` is most likely that of the program `replay`.
  return frame.function.empty() ? !frame.module.empty() : frame.function != "main";
}

}  // namespace replay
