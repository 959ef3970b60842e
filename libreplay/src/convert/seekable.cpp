#include "convert/formats.h"
#include "os/file.h"
#include "replay/reader.h"

namespace replay {
namespace {

/// Reads a scratch copy, but ends as the original did: a copy is always finished.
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

std::unique_ptr<RecordReader> makeSeekable(std::unique_ptr<RecordReader> reader) {
  if (reader->canSeek()) return reader;
  return std::make_unique<ScratchCopy>(*reader);
}

}  // namespace replay
