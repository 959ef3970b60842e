#pragma once

#include <memory>
#include <string>

#include "replay/error.h"
#include "replay/model.h"
#include "replay/writer.h"

namespace replay {

struct RecorderOptions {
  Compression compression = Compression::Fast;
  bool overwrite = false;  ///< Otherwise a path that exists is refused.
  /// How much of a hash is stored: 8, 16, … or 64. Keyframes and the last tick have all 64.
  int hashBits = 32;
  /// Ticks from one hash to the next; 0 for hashes at keyframes and the last tick only.
  std::int64_t hashInterval = 1;
  /// Ticks from one keyframe to the next; 0 for one at the last tick only.
  std::int64_t keyframeInterval = 300;
  /// If false, the game plays on when the file cannot be created or written, or a model's save is
  /// too large for a keyframe: nothing is thrown, and failure() says what was not recorded.
  bool throwsOnFailure = true;
};

/// Records a running game. Each tick's commands reach the operating system before the game steps,
/// so the file that a crash leaves is readable and holds the command that caused it. That costs
/// one write a tick. Use from one thread at a time.
///
/// A call that is refused throws Error (BadInput or Limit) and changes nothing, so the recording
/// can go on. A failed write, as on a full disk, ends the recording, and what was written stays
/// readable. It throws Error (Io), as every later tick and finish() do; but see throwsOnFailure.
class Recorder {
 public:
  /// Writes `path` in place, and finish() packs it. The file may be renamed meanwhile. If this
  /// fails, a file that was at `path` is untouched.
  Recorder(const std::string& path, const Header& header, RecorderOptions options = {});
  /// For a pipe or a socket: the replay is whole, but is never packed.
  Recorder(std::unique_ptr<Output> output, const Header& header, RecorderOptions options = {});
  Recorder(Recorder&&) noexcept;
  Recorder& operator=(Recorder&&) noexcept;
  /// Without finish(), it leaves a readable, incomplete replay.
  ~Recorder();

  /// The id of the source of that name. A new one joins in the next tick.
  SourceId source(std::string_view name);
  /// Copies a command into the next tick.
  void add(SourceId source, Bytes payload);
  [[nodiscard]] Tick nextTick() const;

  // With a Model, which has been started as the header says:

  /// Records the next tick and steps `model` through it. The result lasts until the next tick.
  /// If the model's save is too large, the tick is recorded with no keyframe, and then it throws
  /// Error (Limit).
  const StepOutput& step(Model& model, std::optional<std::uint32_t> microseconds = {});
  /// Gives the last tick its hash and keyframe, and ends the replay. A save that is too large is
  /// treated as in step().
  void finish(Model& model);

  // With a loop of your own:

  /// Writes out the next tick. Apply the commands that it returns, which last until the next one.
  std::span<const Command> beginTick(std::optional<std::uint32_t> microseconds = {});
  /// The options decide how much of it is stored.
  void setHash(std::uint64_t hash);
  /// `command` is a position among those that beginTick() returned.
  void reject(std::size_t command, std::string reason);
  /// Whether the options ask for a keyframe at this tick.
  [[nodiscard]] bool wantsKeyframe() const;
  void setKeyframe(Keyframe keyframe);
  void finish();

  // Either way, about the tick begun last:

  /// A hash in a channel of your own, which is stored whole.
  void addHash(std::string_view channel, Bytes value);
  void mark(Marker marker);
  void attach(Attachment attachment);

  /// Takes the next tick as it is from another replay, in order to continue that.
  void copy(const TickRecord& record);

  /// Why the recording ended early, or else why it lacks a keyframe or is not packed. Null if
  /// nothing has failed. It lasts until the next call.
  [[nodiscard]] const Error* failure() const;
  /// What has been written so far, for a Reader, even if the file was renamed. Null if the recorder
  /// did not create a regular file.
  [[nodiscard]] std::unique_ptr<Input> reopen() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay
