#pragma once

// The JavaScript engine that runs a game. Engines round the functions of Math differently.

#include "replay/model.h"
#include "replay/records.h"

namespace replay {

constexpr std::string_view engineCall = "engine";

struct Engine {
  std::string name;     ///< Such as "Firefox 140". Empty for a game in another language.
  std::string preload;  ///< The URL of a module that Node must load first to watch Math, if any.
};

/// A game in another process has told it in its greeting, and is not disturbed.
Engine engineOf(Model& model);

/// The name of the engine that gave a replay its hashes. Empty if the replay does not say.
std::string recordedEngineOf(const Header& header);
/// Makes the header name the model's engine, if that has one.
void noteEngine(Header& header, Model& model);

/// The engines that recorded a replay and that played it. Both are empty unless they differ.
struct Engines {
  std::string recorded;
  std::string model;
};
Engines enginesIfDiffering(const Header& header, Model& model);

/// An engine's name without its version.
inline std::string_view familyOfEngine(std::string_view name) {
  return name.substr(0, name.find(' '));
}

}  // namespace replay
