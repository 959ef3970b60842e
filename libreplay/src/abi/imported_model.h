#pragma once

// The host's side of a plug-in: a Model around C functions.

#include <atomic>

#include "replay/model.h"
#include "replay/replay.h"

namespace replay {

/// A checked copy of a plug-in's table.
struct PluginTable {
  /// Throws Error (Unsupported) for an unknown version or a missing function.
  PluginTable(std::string itsName, const replay_plugin& table);

  std::string name;  ///< For messages.
  replay_plugin functions{};
  /// Whether the library's caller gave the table. The caller then owns the game unless the table
  /// creates one.
  bool isCallers = false;
  /// A recorder steps it, so the game may give its state in step.
  bool isRecorded = false;
  bool hasLateChannels = false;       ///< The game may give its channels after its step.
  std::atomic<bool> isInUse = false;  ///< A model clears this when it is destroyed.
  std::shared_ptr<void> library;      ///< Keeps the functions loaded.
};

/// `game` is what the functions get if the table has no create.
std::unique_ptr<Model> importModel(std::shared_ptr<PluginTable> plugin, void* game = nullptr);

}  // namespace replay
