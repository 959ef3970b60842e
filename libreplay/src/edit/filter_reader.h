#pragma once

#include "replay/stream.h"

namespace replay {

/// The base of a reader that changes another reader's ticks or header. It borrows that reader, and
/// cannot seek.
class FilterReader : public RecordReader {
 public:
  [[nodiscard]] const std::string& name() const final { return original_.name(); }
  [[nodiscard]] const Header& header() const final { return header_; }
  [[nodiscard]] std::span<const std::string> sources() const override {
    return original_.sources();
  }
  [[nodiscard]] const Ending& ending() const override { return original_.ending(); }

 protected:
  explicit FilterReader(RecordReader& original) : original_(original), header_(original.header()) {}

  RecordReader& original_;
  Header header_;
};

/// Moves a reader that can seek to its first tick, and returns it.
inline RecordReader& rewound(RecordReader& reader) {
  reader.seek(reader.header().firstTick);
  return reader;
}

/// How the replay ends. `reader` must be able to seek, and is left at its end.
inline const Ending& skipToEnding(RecordReader& reader) {
  reader.seek(reader.header().firstTick + reader.tickCount().value_or(0));
  while (reader.next() != nullptr) {
  }
  return reader.ending();
}

/// Reads the rest of `reader` into a temporary file, and returns a reader of that, which can seek.
std::unique_ptr<RecordReader> scratchCopyOf(RecordReader& reader);

/// Gives a reader itself if it can seek, and otherwise a copy that lasts as long as this object.
class SeekableCopies {
 public:
  RecordReader& operator()(RecordReader& reader) {
    return reader.canSeek() ? reader : *copies_.emplace_back(scratchCopyOf(reader));
  }

 private:
  std::vector<std::unique_ptr<RecordReader>> copies_;
};

}  // namespace replay
