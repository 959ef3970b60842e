#pragma once

// The optional call `entryPoints` tells a debugger where a game's own functions begin. The side of
// a plug-in that is nearest to the game answers it.

#include <cstring>

#include "core/members.h"
#include "replay/model.h"
#include "replay/replay.h"

namespace replay {

constexpr std::string_view entryPointsCall = "entryPoints";

/// Addresses in the game's process.
struct EntryPoints {
  std::uintptr_t start = 0;
  std::uintptr_t step = 0;

  /// The functions that override those of `model`.
  static EntryPoints of(const Model& model) {
    return {overrideOf(model, &Model::start), overrideOf(model, &Model::step)};
  }
  static EntryPoints of(const replay_plugin& table) {
    return {reinterpret_cast<std::uintptr_t>(table.start),
            reinterpret_cast<std::uintptr_t>(table.step)};
  }
  [[nodiscard]] std::string toJson() const;

 private:
  /// With GCC and Clang, a pointer to a virtual function begins with that function's offset in the
  /// object's table. On some processors its lowest bit is set.
  template <typename Function>
  static std::uintptr_t overrideOf(const Model& model, Function Model::*function) {
    std::size_t offset = 0;
    const std::uintptr_t* table = nullptr;
    std::memcpy(&offset, &function, sizeof offset);
    std::memcpy(static_cast<void*>(&table), static_cast<const void*>(&model), sizeof table);
    return table[offset / sizeof *table];
  }
};

inline void listMembers(Members& members, EntryPoints& entries) {
  members.add("start", entries.start).add("step", entries.step);
}

inline std::string EntryPoints::toJson() const {
  JsonWriter out;
  writeAsJson(out, *this);
  return std::string(out.text());
}

}  // namespace replay
