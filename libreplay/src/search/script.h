#pragma once

// A replay's commands held in memory, so that a search can play any selection of them.

#include <memory>
#include <vector>

#include "replay/stream.h"

namespace replay {

/// Some of a script's commands, in their order but perhaps at other ticks.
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
  /// `config` replaces the replay's own.
  static Script read(RecordReader& reader, const std::optional<std::string>& config = {});

  void addTick(const TickRecord& record);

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
  struct Entry {
    SourceId source;
    std::uint32_t size;
    std::size_t start;
  };

  std::string name_;
  Header header_;
  std::vector<Entry> commands_;
  Buffer payloads_;
  std::vector<std::optional<std::uint32_t>> lengths_;  // Up to the last tick that has one.
  Candidate whole_;
};

}  // namespace replay
