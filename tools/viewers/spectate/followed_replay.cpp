#include "spectate/followed_replay.h"

#include <algorithm>
#include <thread>

#include "container/journal.h"
#include "container/rollbacks.h"
#include "core/error_from.h"
#include "os/paths.h"
#include "os/writer_watch.h"

namespace replay::spectate {
namespace {

using namespace std::chrono_literals;

/// A file in which a read at the end waits for more. It sets `isExhausted` once its writer has left
/// and all was read.
class GrowingFile final : public Input {
 public:
  GrowingFile(const std::string& path, bool hadWriter, GoOn goOn, std::shared_ptr<bool> isExhausted)
      : goOn_(std::move(goOn)), isExhausted_(std::move(isExhausted)) {
    // The file may be replaced between the two opens.
    os::FileStamp stamp;
    do {
      stamp = os::stampOf(path);
      file_ = os::openInput(path);
      writer_.emplace(path, hadWriter);
    } while (!os::stampOf(path).isSameFileAs(stamp));
  }

  [[nodiscard]] const std::string& name() const override { return file_->name(); }

  std::size_t read(std::span<std::uint8_t> buffer) override {
    while (goOn_()) {
      // Check this before reading. The other order could miss the writer's last bytes.
      const bool isFinal = writer_ && writer_->hasLeft();
      requireGrowth(name(), offset_, file_->size().value_or(0));
      const std::size_t count = file_->read(buffer);
      offset_ += count;
      *isExhausted_ = count == 0 && isFinal;
      if (count != 0 || isFinal) return count;
      std::this_thread::sleep_for(10ms);
    }
    return 0;
  }

 private:
  std::unique_ptr<Input> file_;
  std::optional<os::WriterWatch> writer_;
  GoOn goOn_;
  std::shared_ptr<bool> isExhausted_;
  std::uint64_t offset_ = 0;
};

/// Whether `later` could be what a flight recorder has left of `earlier`.
bool continues(const Header& later, const Header& earlier) {
  return later.firstTick > earlier.firstTick && later.model == earlier.model &&
         later.seed == earlier.seed && later.config == earlier.config &&
         later.metadata == earlier.metadata;
}

}  // namespace

FollowedReplay::FollowedReplay(std::string path, GoOn goOn, std::uint32_t maxExpansion)
    : path_(std::move(path)),
      goOn_(std::move(goOn)),
      maxExpansion_(maxExpansion),
      reader_(std::make_unique<GrowingFile>(path_, false, goOn_, isExhausted_), maxExpansion),
      header_(reader_.header()),
      next_(header_.firstTick) {}

FollowedReplay::FollowedReplay(std::unique_ptr<Input> server, std::uint32_t maxExpansion)
    : path_(server->name()),
      maxExpansion_(maxExpansion),
      reader_(std::move(server), maxExpansion),
      header_(reader_.header()),
      next_(header_.firstTick) {}

const TickRecord* FollowedReplay::next() {
  const TickRecord* record = reader_.next();
  // The tick with which a file breaks off may lack its outcome, so that too is read again.
  while (*isExhausted_ && moveToReplacement()) {
    do {
      record = reader_.next();
    } while (record != nullptr && record->tick < next_);
  }
  if (record != nullptr && isPredicted(*record)) {
    // No final tick can follow, so the rest is read only for its ending.
    while (record != nullptr) record = reader_.next();
    if (onPredicted) onPredicted(next_);
  }
  if (record == nullptr) return nullptr;
  ++next_;
  record_ = *record;
  record_.workLimit += std::min(earlierWorkLimit_, UINT64_MAX - record->workLimit);
  return &record_;
}

bool FollowedReplay::moveToReplacement() {
  if (!os::isRegularFile(path_)) return false;
  auto isExhausted = std::make_shared<bool>();
  std::optional<Reader> found;
  // Whatever else has taken the file's name, this recording has simply ended.
  errorFrom([&] {
    found.emplace(std::make_unique<GrowingFile>(path_, true, goOn_, isExhausted), maxExpansion_);
  });
  if (!found || !continues(found->header(), reader_.header()) ||
      found->header().firstTick > next_) {
    return false;
  }
  reader_ = std::move(*found);
  earlierWorkLimit_ = record_.workLimit;
  isExhausted_ = std::move(isExhausted);
  return true;
}

void relay(RecordReader& live, std::unique_ptr<Output> output) {
  Journal journal(std::move(output), live.header());
  journal.flush();
  TickBuffer tick;
  while (const TickRecord* record = live.next()) {
    tick.assign(*record);
    journal.begin(*record);
    journal.end(tick, false);
  }
  if (live.ending().complete) return journal.finish(live.ending());
  if (const Crashes crashes = Crashes::of(live.ending())) journal.addCrashes(crashes);
  journal.flush();
}

}  // namespace replay::spectate
