#pragma once

// The models node:FILE, chromium:FILE and firefox:FILE. A launcher in the npm package runs them.

#include <optional>
#include <string>

namespace replay {

struct ScriptModel {
  std::string engine;  ///< As the model's name has it, such as "chromium".
  std::string path;    ///< Of the game's module or page.

  /// Nothing if `name` is another kind of model.
  static std::optional<ScriptModel> named(const std::string& name);

  [[nodiscard]] std::string name() const { return engine + ":" + path; }
  [[nodiscard]] bool isBrowser() const { return engine != "node"; }
  /// The shell command that serves it. Throws Error (BadInput) if its file is missing.
  [[nodiscard]] std::string command() const;
};

/// The model that plays the same game as `model` in an engine such as "Firefox 140". Its file is a
/// placeholder if `model` does not show it. Nothing if no model has that engine.
std::optional<std::string> modelInEngine(const std::string& model, const std::string& engine);

}  // namespace replay
