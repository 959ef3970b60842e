#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "replay/picture.h"
#include "replay/records.h"

namespace replay {

/// The input of one tick. It looks the same whether the commands are live, scripted or replayed.
/// What it points to is valid only during the call that receives it.
struct StepInput {
  Tick tick;
  std::span<const Command> commands;
  /// Source names, indexed by SourceId. Identify a source by its name: an edit may change its id.
  std::span<const std::string> sources;
  std::optional<std::uint32_t> microseconds;  ///< The tick's length, if tick lengths vary.
};

/// A game saved from within the game. The host may write it to a file.
struct SavedGame {
  std::string slot;
  Buffer save;  ///< Can be passed to Model::load().
};

struct ChannelHash {
  std::string channel;  ///< Not empty.
  Buffer value;
};

/// What a model reports about one tick. It is empty when step() is called.
struct StepOutput {
  std::vector<Rejection> rejections;  ///< In the order of their commands.
  std::vector<std::string> markers;
  std::vector<SavedGame> savedGames;
  std::string brokenInvariant;  ///< Describes the invariant that broke. Empty if none did.
  /// Hashes of parts of the state after this tick, such as "physics". A check then names the part
  /// that differs. They are stored whole, so keep them short.
  std::vector<ChannelHash> hashes;
  /// For a game whose hash is not a 64-bit number: a digest of all of it. Otherwise 0.
  std::uint64_t hashDigest = 0;

  void clear() {
    rejections.clear();
    markers.clear();
    savedGames.clear();
    brokenInvariant.clear();
    hashes.clear();
    hashDigest = 0;
  }
};

/// Plays a game by proposing ordinary commands. An AI may read the model that created it, but must
/// never change it: playback runs without the AI, so it would not repeat the change.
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
  /// Starts a new game, and may be called more than once. Throws Error (BadInput) for a bad config.
  virtual void start(std::uint64_t seed, std::string_view config) = 0;
  virtual void step(const StepInput& input, StepOutput& output) = 0;
  /// Hashes exactly the state that view() returns, or save() if there is no view. A hash of any
  /// width will do, such as a CRC-32.
  [[nodiscard]] virtual std::uint64_t hash() = 0;

  /// Returns everything that load() needs to continue the game bit for bit. If a model cannot save,
  /// its replays have no keyframes.
  [[nodiscard]] virtual std::optional<Buffer> save() { return std::nullopt; }
  /// Restores a save; start() has been called first. Returns false if this model does not support
  /// loading. Throws Error if `save` is not one of its saves.
  [[nodiscard]] virtual bool load(Bytes /*save*/) { return false; }
  /// Returns the state that is hashed and compared. Override it only if that is not the save.
  [[nodiscard]] virtual std::optional<Buffer> view() { return std::nullopt; }
  /// Null if the model has no AI. The result borrows the model. Throws Error (BadInput) for an
  /// unknown style.
  [[nodiscard]] virtual std::unique_ptr<Ai> createAi(const AiOptions& /*options*/) {
    return nullptr;
  }

  /// How many steps the model wants announced in advance through expect(). This lets a model whose
  /// calls are costly, such as one in another process, work in batches.
  [[nodiscard]] virtual std::size_t lookahead() const { return 0; }
  /// Announces the next steps. step() will be called with each in turn, with only hash() called in
  /// between; start() or load() cancels those that remain. If one of the steps fails, throw from
  /// the step() call for that step, and not earlier.
  virtual void expect(std::span<const StepInput> /*steps*/) {}

  /// Return false if the game does not go on bit for bit after a load. Its keyframes are then only
  /// compared, and seeking plays from the start.
  [[nodiscard]] virtual bool loadsExactly() const { return true; }

  /// Draws the current state for a report page, and must not change it. Returns nothing if the
  /// game does not draw.
  [[nodiscard]] virtual std::optional<Picture> drawPicture() { return std::nullopt; }

  /// Answers an optional call by its name, and must not change the state. `arguments` and the
  /// result are JSON. Returns nothing for a name that the game does not know. It may come before
  /// start().
  [[nodiscard]] virtual std::optional<std::string> call(std::string_view /*name*/,
                                                        std::string_view /*arguments*/) {
    return std::nullopt;
  }

  /// These two give what save() and view() do, and a large game overrides them to allocate nothing.
  /// Fill `spare`, whose memory is reused, or return memory of your own. The result must stay valid
  /// until the next start(), step() or load(), or the next call of the same function.
  [[nodiscard]] virtual std::optional<Bytes> saveIn(Buffer& spare) { return keep(save(), spare); }
  [[nodiscard]] virtual std::optional<Bytes> viewIn(Buffer& spare) { return keep(view(), spare); }

  /// The state that hash() has just read, if it is a described one and so costs nothing more. A
  /// recorder then keeps its history by default. It is valid until the next call of the model.
  [[nodiscard]] virtual std::optional<Bytes> describedState() { return std::nullopt; }

 private:
  static std::optional<Bytes> keep(std::optional<Buffer> state, Buffer& spare) {
    if (!state) return std::nullopt;
    spare = std::move(*state);
    return spare;
  }
};

/// Creates instances of a model. Tools take a factory because many run more than one instance.
struct ModelFactory {
  std::string name;  ///< The name that selects it on the command line.
  std::function<std::unique_ptr<Model>()> create;
  /// Set this to false if the game has global state, so that a process can hold only one instance.
  bool sharesProcess = true;
};

}  // namespace replay
