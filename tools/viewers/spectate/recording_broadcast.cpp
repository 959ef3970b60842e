
#include <atomic>
#include <future>

#include "os/writer_watch.h"
#include "spectate/broadcast.h"
#include "spectate/followed_replay.h"

namespace replay::spectate {
namespace {

/// A temporary file, which another thread fills with the ticks of a followed recording. That thread
/// locks it meanwhile, as a recorder would.
class JoinedFiles final : public Input {
 public:
  JoinedFiles(const std::string& path, std::uint32_t maxExpansion)
      : followed_(
            path, [this] { return goesOn_.load(); }, maxExpansion),
        input_(os::SharedFile::read(file_.path(), path)),
        filling_(
            std::async(std::launch::async, [this, lock = os::lockFile(file_.path())]() mutable {
              const os::Descriptor held = std::move(lock);
              relay(followed_, os::SharedFile::write(file_.path()));
            })) {}
  ~JoinedFiles() override { goesOn_ = false; }

  [[nodiscard]] const std::string& path() const { return file_.path(); }
  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override { return input_->read(buffer); }
  void seek(std::uint64_t offset) override { input_->seek(offset); }
  /// Throws the Error that has stopped the other thread, if any.
  std::optional<std::uint64_t> size() override {
    if (filling_.valid() && filling_.wait_for(Clock::duration()) == std::future_status::ready) {
      filling_.get();
    }
    return input_->size();
  }

 private:
  std::atomic<bool> goesOn_ = true;
  FollowedReplay followed_;
  os::SharedFile file_;
  std::unique_ptr<Input> input_;
  std::future<void> filling_;  // It uses the other members, so it has to be destroyed first.
};

}  // namespace

Broadcast broadcastOfRecording(const std::string& path, Clock::duration delay,
                               std::uint32_t maxExpansion) {
  if (!os::isToBeReplaced(path))
    return {os::openInput(path), os::WriterWatch(path), delay, maxExpansion};
  auto joined = std::make_unique<JoinedFiles>(path, maxExpansion);
  os::WriterWatch filler(joined->path(), true);
  return {std::move(joined), std::move(filler), delay, maxExpansion};
}

}  // namespace replay::spectate
