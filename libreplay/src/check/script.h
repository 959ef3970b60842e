#pragma once

// A replay's input held in memory, and selections from it that are replays themselves.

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

/// The header, commands and tick lengths. Every source is there from the start.
class Script {
 public:
  Script(std::string name, Header header) : name_(std::move(name)), header_(std::move(header)) {}
  static Script read(RecordReader& reader);

  void addTick(const TickRecord& record);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Header& header() const { return header_; }
  [[nodiscard]] const Candidate& whole() const { return whole_; }

  /// Borrows the script and `candidate`. With `save`, the state before the tick at `offset`, it is
  /// a clip that starts there.
  [[nodiscard]] std::unique_ptr<RecordReader> open(const Candidate& candidate,
                                                   std::int64_t offset = 0,
                                                   const Buffer* save = nullptr) const;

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
