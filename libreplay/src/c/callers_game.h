#pragma once

#include "abi/imported_model.h"
#include "calls.h"

namespace replay::c {

/// The table that replay_verify or replay_serve was given. Throws Error if it is invalid.
inline std::shared_ptr<PluginTable> callersTable(const replay_plugin* plugin) {
  auto table = std::make_shared<PluginTable>("the game", given(plugin, "plugin"));
  table->isCallers = true;
  return table;
}

}  // namespace replay::c
