#pragma once

// A replay's commands held in memory, so that a search can play any selection of them.

#include <memory>
#include <vector>

#include "container/source_list.h"
#include "replay/playback.h"

namespace replay {

/// Some of a script's commands, in their order but perhaps at other ticks. Each discarded play,
/// each of its commands and each load is picked like a command.
struct Candidate {
  struct Pick {
    std::uint32_t command = 0;
    std::uint32_t offset = 0;  ///< From the first tick.
  };

  std::vector<Pick> picks;
  std::int64_t ticks = 0;
};

/// Drops the ticks from `ticks` on.
void cutTo(Candidate& candidate, std::int64_t ticks);

/// A replay's header, commands and tick lengths. All its sources are present from the start.
class Script {
 public:
  Script(std::string name, Header header) : name_(std::move(name)), header_(std::move(header)) {}
  /// It takes the config and the rollbacks that `options` would play, but no rollback after `last`.
  static Script read(RecordReader& reader, const PlaybackOptions& options = {},
                     std::optional<Tick> last = {});

  void addTick(const TickRecord& record, bool keepsRollbacks = false);
  /// How many of the picks are commands of the ticks themselves, and no part of a rollback.
  [[nodiscard]] std::size_t commandsIn(const Candidate& candidate) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Candidate& whole() const { return whole_; }

  /// Borrows the script and `candidate`. With `save`, the state before the tick at `offset`, it is
  /// a clip that starts there.
  [[nodiscard]] std::unique_ptr<RecordReader> open(const Candidate& candidate,
                                                   std::int64_t offset = 0,
                                                   const std::optional<Buffer>& save = {}) const;

 private:
  class CandidateReader;
  enum class Role : std::uint8_t { Command, Play, DiscardedCommand, Load };
  struct Entry {
    Role role = Role::Command;
    /// For a discarded command, it is an id in discardedSources_.
    SourceId source = 0;
    std::uint32_t size = 0;  ///< For a load: how many plays it keeps.
    std::size_t start = 0;
    std::optional<std::uint32_t> microseconds;  ///< Of a play.
  };

  void add(Entry entry, Bytes payload = {});
  void addRollbacks(Bytes rollbacks, Tick tick);

  std::string name_;
  Header header_;
  std::vector<Entry> commands_;
  Buffer payloads_;
  SourceList discardedSources_;
  std::vector<std::optional<std::uint32_t>> lengths_;  // Up to the last tick that has one.
  Candidate whole_;
};

}  // namespace replay
