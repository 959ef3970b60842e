#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "replay/records.h"

namespace replay {

/// What drives one tick. It is the same whether the commands are live, scripted or replayed, and
/// lasts for the call only.
struct StepInput {
  Tick tick;
  std::span<const Command> commands;
  /// Names by SourceId. Go by the name of a command's source: ids may change in an edit.
  std::span<const std::string> sources;
  std::optional<std::uint32_t> microseconds;  ///< The tick's length, in games where that varies.
};

/// A game saved from within the game. The host may write it to a file.
struct SavedGame {
  std::string slot;
  Buffer save;  ///< Fit for Model::load().
};

/// What a model has to say about one tick. It arrives empty.
struct StepOutput {
  std::vector<Rejection> rejections;  ///< In the order of their commands.
  std::vector<std::string> markers;
  std::vector<SavedGame> savedGames;
  std::string brokenInvariant;  ///< Empty while all is well.

  void clear() {
    rejections.clear();
    markers.clear();
    savedGames.clear();
    brokenInvariant.clear();
  }
};

/// Plays a game by proposing ordinary commands. It reads the model that made it and never changes
/// it, since playback does not call it.
class Ai {
 public:
  virtual ~Ai() = default;
  /// Appends the payloads that it wants applied in step `tick`.
  virtual void propose(Tick tick, std::vector<Buffer>& payloads) = 0;
};

struct AiOptions {
  std::string source;  ///< The name that its commands will carry.
  std::string style;   ///< Empty for the model's default.
  std::uint64_t seed = 0;
};

/// A headless deterministic game: the same seed, config and commands give the same states on
/// every machine. The first four functions are enough to record and verify.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual ModelInfo info() const = 0;
  /// Begins a game afresh; may be called again. Throws Error (BadInput) for a bad config.
  virtual void start(std::uint64_t seed, std::string_view config) = 0;
  virtual void step(const StepInput& input, StepOutput& output) = 0;
  /// Covers exactly what the view shows. Its top 32 bits are stored for most ticks.
  [[nodiscard]] virtual std::uint64_t hash() = 0;

  /// All that load() needs to go on bit for bit. Without it a replay has no keyframes.
  [[nodiscard]] virtual std::optional<Buffer> save() { return std::nullopt; }
  /// Called after start(). Returns false if this model cannot load at all, and throws Error if
  /// `save` is not one of its saves.
  [[nodiscard]] virtual bool load(Bytes /*save*/) { return false; }
  /// The state that is hashed and compared, where that is not the save itself.
  [[nodiscard]] virtual std::optional<Buffer> view() { return std::nullopt; }
  /// Null if the model has no AI. The result borrows the model. Throws Error (BadInput) for an
  /// unknown style.
  [[nodiscard]] virtual std::unique_ptr<Ai> createAi(const AiOptions& /*options*/) {
    return nullptr;
  }

  /// For a model to which each call is costly, such as another process: how many steps it would
  /// like to be told of in advance.
  [[nodiscard]] virtual std::size_t lookahead() const { return 0; }
  /// Promises that step() will be called with each of these in turn, and nothing but hash() in
  /// between. start() or load() cancels the rest. A failure must still come from its own step().
  virtual void expect(std::span<const StepInput> /*steps*/) {}
};

/// Tools take a factory, since many of them run more than one instance.
struct ModelFactory {
  std::string name;  ///< What `--model` calls it.
  std::function<std::unique_ptr<Model>()> create;
  /// False for a game with global state, of which a process can hold one instance at a time.
  bool sharesProcess = true;
};

}  // namespace replay
