#pragma once

// Turns the name of a model into a way to create it.

#include <chrono>
#include <map>

#include "replay/model.h"
#include "replay/stream.h"

namespace replay {

struct ProcessKeeper;
struct ProcessMonitor;

struct ModelChoice {
  /// A built-in name, a plug-in's path, exec:COMMAND, a ScriptModel or libretro:CORE. If it is
  /// empty, each replay chooses among the built-in models. A replay can never make us run anything
  /// else.
  std::string name;
  /// The ROM of a libretro core. A plug-in or a command finds this path in REPLAY_CONTENT.
  std::string content;
  /// How long the model may take over one call; zero for no limit.
  std::chrono::milliseconds timeout = std::chrono::seconds(60);
  std::optional<std::chrono::milliseconds> startTimeout;  ///< See startTimeoutFor().
};

/// All functions throw Error for a model that cannot be found or loaded.
class ModelFinder {
 public:
  ModelFinder(std::vector<ModelFactory> builtIn, ModelChoice choice, bool forceModel = false)
      : builtIn_(std::move(builtIn)), choice_(std::move(choice)), forceModel_(forceModel) {}

  /// The chosen model, else the built-in one that the header names, else nothing.
  [[nodiscard]] std::optional<ModelFactory> find(const Header& header) const;
  /// Like find(), but throws Error (Incompatible) if there is none.
  [[nodiscard]] ModelFactory require(const RecordReader& replay) const;
  /// For a new game: the chosen model, else the first built-in one.
  [[nodiscard]] ModelFactory chosenOrDefault() const;
  [[nodiscard]] ModelFactory named(const std::string& name) const;
  /// The model of that name, with each instance in a newly started process. A plug-in is not loaded
  /// into this process, so its libraries cannot be confused with those of another build.
  [[nodiscard]] ModelFactory inNewProcess(const std::string& name) const;
  /// Like inNewProcess(), but a browser only opens a new page. Use it from one thread at a time.
  [[nodiscard]] ModelFactory inFreshState(const std::string& name) const;
  /// A model that is a command, whose instances hand their process on through `keeper`.
  [[nodiscard]] ModelFactory kept(const std::string& name,
                                  std::shared_ptr<ProcessKeeper> keeper) const;
  /// The path of the content, such as a ROM. May be empty.
  [[nodiscard]] const std::string& content() const { return choice_.content; }
  /// Describes the built-in model of that name, if there is one.
  [[nodiscard]] std::optional<ModelInfo> builtInInfo(std::string_view name) const;

  /// Loads and runs plug-ins in processes of their own, where they cannot hang or end this one. A
  /// worker turns this off, since its parent watches it.
  bool isolatesPlugins = true;
  /// If set, it is asked while a model in another process is silent. True cuts the wait short.
  std::function<bool()> shouldStop;
  /// If set, each model in another process reports to it.
  std::shared_ptr<ProcessMonitor> monitor;
  /// Names and values that a command's environment gains.
  std::vector<std::pair<std::string, std::string>> environment;

 private:
  [[nodiscard]] const ModelFactory* builtIn(std::string_view name) const;

  std::vector<ModelFactory> builtIn_;
  ModelChoice choice_;
  bool forceModel_;
  mutable std::map<std::string, ModelFactory> plugins_;  // Each is loaded once.
};

bool isPluginPath(const std::string& name);
/// Whether it is exec:COMMAND or a ScriptModel.
bool isCommand(const std::string& name);
/// The shell command of such a model. Throws Error.
std::string commandOf(const std::string& name);
/// Whether it is a command or an emulator.
bool runsInOwnProcess(const std::string& name);

/// The model that `name` stands for in `folder`, as it has to be named from the current folder.
std::string modelIn(const std::string& folder, const std::string& name);

/// Serves a model on standard input and output, if that is the role that os::takeRole() gave.
/// Returns whether it was. This is the other end of ModelFinder::inNewProcess().
bool serveIfHost(const std::string& role, const std::vector<ModelFactory>& builtIn);

}  // namespace replay
