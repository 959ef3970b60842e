#pragma once

#include <memory>
#include <string>

#include "replay/crash.h"
#include "replay/error.h"
#include "replay/model.h"
#include "replay/writer.h"

namespace replay {

struct RecorderOptions {
  Compression compression = Compression::Fast;
  bool overwrite = false;  ///< If false, a path that already exists is refused.
  /// How many bits of each hash are stored: 8, 16, … or 64. Keyframes and the last tick get all 64.
  int hashBits = 32;
  /// Ticks from one hash to the next; 0 for hashes at keyframes and the last tick only.
  std::int64_t hashInterval = 1;
  /// Ticks from one keyframe to the next; 0 for one at the last tick only.
  std::int64_t keyframeInterval = 300;
  /// If false, the game plays on when the file cannot be created or ticks are lost, or a model's
  /// save is too large for a keyframe: nothing is thrown, and failure() says what was not recorded.
  bool throwsOnFailure = true;
  /// Whether step() stores what changed in the view in each tick. True costs a view of the game
  /// each time. If unset, a described state that is hashed in every tick gets history until that
  /// outgrows `historyBudget`. A loop of your own calls setView() instead.
  std::optional<bool> history = std::nullopt;
  /// If not 0, the file keeps only the last ticks: at least this many, and at most twice as many.
  /// That needs a file, and a game that can save and load.
  std::int64_t keepLastTicks = 0;
  /// All but small keyframes are compressed on another thread. While one of 256 KiB or more is
  /// under way, the next is left out, so that the game does not wait. Set this to compress them in
  /// the caller's thread instead, which keeps them all and always gives the same file.
  bool waitsForKeyframes = false;
  /// With keepLastTicks and one of these two, step() checks that the game's load is exact before
  /// any tick is dropped, and otherwise ends the recording. createTwin gives a second instance of
  /// the game. If there can be none, `fork` copies the process, as fork() does.
  std::function<std::unique_ptr<Model>()> createTwin = nullptr;
  std::function<int()> fork = nullptr;
  /// The bytes of history for each second of game time, unless `history` is set. The first
  /// minute's bytes may be spent at once. A flight recorder counts afresh in each span.
  std::int64_t historyBudget = std::int64_t{128} * 1024;
  /// For a game with rollback: the most ticks that rewind() may take back. A tick is final once it
  /// is confirmed, or once the tick that is this many later has begun.
  std::int64_t rollbackWindow = 0;
  /// Whether the finished file keeps the plays that were discarded, and the ticks that are not
  /// final. It always does after the game has failed, or after reportDesync().
  bool keepsDiscardedPlays = false;
  /// The states of this many ticks are kept in memory for reportDesync(), as far as they fit in
  /// `recentStateBudget` bytes. That costs a copy of the view in each tick.
  std::int64_t recentStateTicks = 0;
  std::int64_t recentStateBudget = std::int64_t{64} << 20;
  /// Whether the header's metadata names the game's build, the system and the processor.
  bool notesSystem = false;
  /// Whether handlers are installed that note a fatal signal, such as SIGSEGV or SIGABRT, and then
  /// pass it on to the earlier handler. They write only to a file. It does nothing on Windows.
  bool notesSignals = false;
};

/// Records a running game. Each tick's commands reach the operating system before the game steps,
/// so the file that a crash leaves is readable and holds the command that caused it. That costs
/// one write per tick. Another thread syncs the file every two seconds. Use from one thread at a
/// time. In a forked child nothing is written: a tick fails, and finish() does nothing.
///
/// An invalid call throws Error (BadInput or Limit) and changes nothing, so the recording can go
/// on. While the disk is full, up to 64 MiB of ticks wait in memory, and nothing is lost. Past that
/// a flight recorder starts again once there is room, and any other recording ends, as it does on a
/// closed pipe; what was written stays readable. That call, every later tick and finish() then
/// throw Error (Io), unless throwsOnFailure is false.
class Recorder {
 public:
  /// Records straight into `path`; finish() then repacks the file to make it smaller. The file may
  /// be renamed during the recording. If the constructor fails, an existing file is left untouched.
  Recorder(const std::string& path, const Header& header, const RecorderOptions& options = {});
  /// Records into a pipe or a socket. The replay is complete, but finish() cannot repack it.
  Recorder(std::unique_ptr<Output> output, const Header& header,
           const RecorderOptions& options = {});
  Recorder(Recorder&&) noexcept;
  Recorder& operator=(Recorder&&) noexcept;
  /// If finish() was not called, the replay is left readable but incomplete. Commands that no tick
  /// has taken end it, as a tick that was cut off. If an exception is unwinding the stack, the
  /// replay says so, though its type and message cannot be known then.
  ~Recorder();

  /// Returns the id of the source called `name`. A new name adds a source from the next tick on.
  /// No rewind() takes it away again.
  SourceId source(std::string_view name);
  /// Copies a command into the next tick.
  void add(SourceId source, Bytes payload);
  /// The same by name. A new source joins with the command, and leaves if its play is discarded.
  void add(std::string_view source, Bytes payload);
  [[nodiscard]] Tick nextTick() const;
  /// The names of the sources up to the most recent tick, by id. They are valid until the next.
  [[nodiscard]] std::span<const std::string> sources() const;

  // To record a Model, start it as the header says and then use these functions.

  /// Takes one save, to get the memory for keyframes ready. A game with a large state calls it
  /// while it loads, or else its first keyframe costs several times as much as a later one.
  void prepare(Model& model);
  /// Records the next tick and steps `model` through it. The result is valid until the next tick.
  /// If the model's save is too large, this records the tick without a keyframe and then throws
  /// Error (Limit).
  ///
  /// If the model throws, the replay holds the exception and the commands that caused it. The game
  /// may go on, but its later ticks get no hashes, and failure() says so. If throwsOnFailure is
  /// false, an Error from the model's hash(), save() or view() has the same effect, and is not
  /// thrown.
  const StepOutput& step(Model& model, std::optional<std::uint32_t> microseconds = {});
  /// Gives the last tick its hash and keyframe, and ends the replay. A save that is too large is
  /// treated as in step(). It fails if commands were added after the last tick, or if ticks still
  /// wait for room on the disk, and may then be called again.
  void finish(Model& model);

  // To record from a game loop of your own, use these functions instead.

  /// Writes the next tick, and returns its commands for the game to apply. They are valid until the
  /// following tick begins.
  std::span<const Command> beginTick(std::optional<std::uint32_t> microseconds = {});
  /// Sets this tick's hash. `hashBits` and `hashInterval` decide how much of it is stored.
  void setHash(std::uint64_t hash);
  /// Records that the game rejected a command. `command` indexes the result of beginTick().
  void reject(std::size_t command, std::string reason);
  /// Whether the options ask for a keyframe at this tick.
  [[nodiscard]] bool wantsKeyframe() const;
  void setKeyframe(Keyframe keyframe);
  /// The same, into memory that the recorder reuses. With no save, it is a view alone.
  void copyKeyframe(std::optional<Bytes> save, std::optional<Bytes> view = {});
  /// Gives the state that is hashed, for the replay's history. Call it in every tick, or in none.
  void setView(Bytes view);
  /// Leaves the choice to the recorder, which keeps a packed view as it does a described state.
  void offerView(Bytes view);
  void finish();

  // With either way of recording, these three functions add to the most recent tick.

  /// Adds a hash in a channel of your own. It is stored in full.
  void addHash(std::string_view channel, Bytes value);
  void mark(Marker marker);
  void attach(Attachment attachment);

  // These two say what ends the recording, and write it at once. Neither throws.

  /// The recorder adds the tick, shortens long texts, and removes folders and the user's name. If
  /// the game plays on, the replay keeps the first such crash as one that it survived.
  void noteCrash(Crash crash);
  /// This is safe in a signal's handler, on any thread. It adds that thread's stack. If the
  /// recorder was given an Output, this calls its write(), which then has to be safe too.
  void noteSignal(int signal) noexcept;

  // A game with rollback sets RecorderOptions::rollbackWindow, and records every play of a tick.

  /// Call this when the game has loaded: `tick` is the next to be played again. All that was given
  /// for it and for later ticks is discarded, except for people's markers. Throws Error (BadInput)
  /// if `tick` is final, is later than nextTick(), or if commands have been added for the next
  /// tick.
  void rewind(Tick tick);
  /// Makes the ticks up to and including `tick` final. Throws Error (BadInput) unless it has been
  /// played since the last rewind() to it or to an earlier one.
  void confirm(Tick tick);
  /// How many ticks finish() has left out of the file, since they were not final, or came too
  /// long after a desync for a flight recorder.
  [[nodiscard]] std::int64_t ticksLeftOut() const;

  /// Call this when the peers' checksums of `tick` differ, with rollback or without. It confirms
  /// that tick, and writes the recent states up to it into the file, as history. A further call
  /// within RecorderOptions::recentStateTicks is taken for the same desync, and only confirms.
  /// Returns why the file lacks the state of `tick`, if it does.
  ///
  /// A flight recorder drops no tick from then on. It takes about `keepLastTicks` more, and leaves
  /// out the rest.
  std::optional<Error> reportDesync(Tick tick);

  /// Records a tick of another replay, unchanged, as the next tick. Use it to continue that replay.
  void copy(const TickRecord& record);

  /// The error that ended the recording early. If there is none, the first that cost it hashes, a
  /// keyframe or the repacking. Null if nothing has failed. The result is valid until the next
  /// call.
  [[nodiscard]] const Error* failure() const;
  /// Why ticks are waiting in memory, as on a full disk. Null once the file has them all. The
  /// result is valid until the next call.
  [[nodiscard]] const Error* backlogCause() const;
  /// Opens what has been written so far, for a Reader. It works even if the file was renamed.
  /// Returns null if the recorder did not create a regular file.
  [[nodiscard]] std::unique_ptr<Input> reopen() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay
