#include "edit/filter_reader.h"
#include "os/file.h"
#include "replay/edit.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay {
namespace {

/// Keeps the original's ending, since the copy would always claim to be complete.
class ScratchCopy final : public RecordReader {
 public:
  explicit ScratchCopy(RecordReader& original)
      : copy_(copyOf(original)), ending_(original.ending()) {}

  [[nodiscard]] const std::string& name() const override { return copy_.name(); }
  [[nodiscard]] const Header& header() const override { return copy_.header(); }
  [[nodiscard]] const TickRecord* next() override { return copy_.next(); }
  [[nodiscard]] std::span<const std::string> sources() const override { return copy_.sources(); }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return copy_.tickCount(); }
  [[nodiscard]] bool canSeek() const override { return true; }
  void seek(Tick tick) override { copy_.seek(tick); }
  [[nodiscard]] std::optional<Tick> keyframeAtOrBefore(Tick tick) override {
    return copy_.keyframeAtOrBefore(tick);
  }

 private:
  static Reader copyOf(RecordReader& original) {
    os::ScratchFile scratch(original.name());
    Writer writer(std::move(scratch.output), original.header());
    copy(original, writer);
    return Reader(std::move(scratch.input));
  }

  Reader copy_;
  Ending ending_;
};

}  // namespace

std::unique_ptr<RecordReader> scratchCopyOf(RecordReader& reader) {
  return std::make_unique<ScratchCopy>(reader);
}

std::unique_ptr<RecordReader> makeSeekable(std::unique_ptr<RecordReader> reader) {
  return reader->canSeek() ? std::move(reader) : scratchCopyOf(*reader);
}

}  // namespace replay
