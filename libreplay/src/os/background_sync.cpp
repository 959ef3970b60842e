#include "os/background_sync.h"

#include "core/error_from.h"
#include "os/paths.h"

namespace replay::os {

BackgroundSync::BackgroundSync(std::chrono::milliseconds period)
    : thread_([this, period] { run(period); }) {}

BackgroundSync::~BackgroundSync() {
  {
    const std::scoped_lock lock(mutex_);
    ends_ = true;
  }
  ending_.notify_one();
  thread_.join();
}

void BackgroundSync::watch(const std::string& path) {
  // A duplicate of the writer's descriptor would not do. On Windows its sync would block the
  // writer, and on Linux it would take an error that the writer's own sync has to report.
  auto file = std::make_shared<FileOutput>(openOrFail(path, Access::Write, "sync it"), path);
  const std::scoped_lock lock(mutex_);
  file_ = std::move(file);
  isNew_ = true;
  noteWrite();
}

void BackgroundSync::run(std::chrono::milliseconds period) {
  blockSignals();
  std::unique_lock lock(mutex_);
  while (!ending_.wait_for(lock, period, [this] { return ends_; })) {
    if (file_ == nullptr || !hasGrown_.exchange(false)) continue;
    std::shared_ptr<FileOutput> file = file_;
    const bool isNew = std::exchange(isNew_, false);
    lock.unlock();
    const bool hasFailed = errorFrom([&] {
                             file->commit();
                             if (isNew) syncFolder(folderOf(file->name()));
                           }).has_value();
    file.reset();
    lock.lock();
    isNew_ = isNew_ || (isNew && hasFailed);
    if (hasFailed) noteWrite();
  }
}

}  // namespace replay::os
