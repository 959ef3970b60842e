#pragma once

// The game's side of debugging. The optional call `debug` takes a DebugInvitation, and gives a
// DebugTarget.

#include "abi/entry_points.h"

namespace replay {

constexpr std::string_view debugCall = "debug";

struct DebugInvitation {
  /// The debugger is a descendant of this process. If it is zero, any of the user's may attach.
  std::int64_t process = 0;
  std::string field;  ///< The path of a field to locate in the next step. May be empty.
};

struct DebugTarget {
  std::int64_t process = 0;
  std::int64_t thread = 0;   ///< The one that steps the game.
  std::string processSpace;  ///< See os::processSpace().
  EntryPoints entries;
  bool isNative = false;  ///< Otherwise the entry points are callbacks that a runtime has made.
  /// The address of three 64-bit words, which are set before each step: its tick, and the address
  /// and the size of JSON text that lists the field's `places` and the `limits` in finding them.
  std::uintptr_t status = 0;
};

void listMembers(Members& members, DebugInvitation& invitation);
void listMembers(Members& members, DebugTarget& target);

/// Makes `model` answer the call `debug`. `game` is the model inside all of its wrappers.
std::unique_ptr<Model> withDebugging(std::unique_ptr<Model> model, Model& game);

}  // namespace replay
