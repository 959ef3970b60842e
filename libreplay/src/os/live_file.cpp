#include "os/live_file.h"

#include "core/error_from.h"
#include "core/limits.h"
#include "os/background_sync.h"
#include "os/fatal_signals.h"
#include "os/paths.h"
#include "os/writer_watch.h"

namespace replay::os {
namespace {

constexpr std::size_t mostBacklog = 64 * limits::mebibyte;

}  // namespace

LiveFile::LiveFile(const std::string& path, bool overwrite, bool willBeReplaced)
    : FileOutput(Descriptor(), path), overwrite_(overwrite), willBeReplaced_(willBeReplaced) {}

// Closing would not be enough, since a forked child may have the file open too.
LiveFile::~LiveFile() { withdrawWriter(file_); }

void LiveFile::write(Bytes bytes) {
  if (cut_) return;
  if (firstWriteSize_ == 0) firstWriteSize_ = bytes.size();
  if (cause_) drain();
  if (!cause_) bytes = bytes.subspan(writeSome(bytes));
  if (!cause_) return;
  if (backlog_.size() + bytes.size() <= mostBacklog) {
    backlog_.insert(backlog_.end(), bytes.begin(), bytes.end());
    return;
  }
  cut_ = cause_->followedBy(", and past 64 MiB the ticks that followed were lost");
}

void LiveFile::drain() {
  while (!backlog_.empty()) {
    // A creation that fails throws away all that it wrote, so it is tried with little.
    const std::size_t wanted = file_.isOpen() ? backlog_.size() : firstWriteSize_;
    const std::size_t taken = writeSome(Bytes(backlog_).first(wanted));
    backlog_.erase(backlog_.begin(), backlog_.begin() + static_cast<std::ptrdiff_t>(taken));
    if (taken < wanted) return;
  }
  cause_.reset();
  backlog_ = Buffer();
}

std::size_t LiveFile::writeSome(Bytes bytes) try {
  // Holding signals back costs two system calls a tick, so an ordinary file does without it.
  if (maySignal_) {
    withoutWriteSignals([&] { file_.isOpen() ? FileOutput::write(bytes) : create(bytes); });
  } else {
    FileOutput::write(bytes);
  }
  if (sync_) sync_->noteWrite();
  written_ += bytes.size();
  return bytes.size();
} catch (const Error& error) {
  lacksSpace_ = dynamic_cast<const LackOfSpace*>(&error) != nullptr;
  // Writing may go on only from the very byte at which it failed.
  const auto size = static_cast<std::uint64_t>(stampOf(file_).size);
  if (!(lacksSpace_ || isRegularFile(file_)) || size - written_ >= bytes.size()) throw;
  cause_ = error.followedBy("; the last ticks are only in memory");
  if (sync_) sync_->noteWrite();
  return size - std::exchange(written_, size);
}

std::size_t LiveFile::writeInHandler(Bytes bytes) noexcept {
  if (cut_ || !file_.isOpen()) return 0;
  const std::size_t drained = os::writeInHandler(*this, backlog_);
  backlog_.erase(backlog_.begin(), backlog_.begin() + static_cast<std::ptrdiff_t>(drained));
  const std::size_t taken = backlog_.empty() ? os::writeInHandler(*this, bytes) : 0;
  written_ += drained + taken;
  return taken;
}

void LiveFile::cut(const Error& cause) {
  cut_ = cause;
  cause_.reset();
  backlog_ = Buffer();
}

void LiveFile::commit() {
  drain();
  if (cause_) lacksSpace_ ? throw LackOfSpace(*cause_) : throw Error(*cause_);
  if (!file_.isOpen()) return;
  FileOutput::commit();
  const std::string path = isRegularFile(file_) && !unnamed_ ? currentPath() : "";
  if (!path.empty()) syncFolder(folderOf(path));
}

void LiveFile::create(Bytes firstBytes) {
  const std::string path = lastKnownPath_.empty() ? name_ : lastKnownPath_;
  if (isSpecialFile(path)) {
    file_ = openOrFail(path, Access::Write, "create it");
    return FileOutput::write(firstBytes);
  }
  if (overwrite_ && exists(path)) requireWritable(path);
  lastKnownPath_ = followLinks(path);
  // The file must start with a name, or currentPathOf() would not follow its later renames.
  AtomicOutput fresh(path, {.overwrite = overwrite_, .startsNamed = true});
  announceWriter(fresh.descriptor(), willBeReplaced_);
  fresh.write(firstBytes);
  Descriptor kept = duplicate(fresh.descriptor(), name_);
  fresh.publish();
  file_ = std::move(kept);
  maySignal_ = fileSizeIsLimited();
  syncInBackground();
}

void LiveFile::syncInBackground() {
  // A process that can have no more threads or open files still gets its recording.
  errorFrom([&] {
    if (!sync_) sync_ = std::make_unique<BackgroundSync>();
    sync_->watch(lastKnownPath_);
  });
}

std::string LiveFile::currentPath() const {
  for (const std::string& path : {lastKnownPath_, currentPathOf(file_)}) {
    if (stampOf(path).isSameFileAs(stampOf(file_))) return path;
  }
  return "";
}

std::unique_ptr<Input> LiveFile::reopen() const {
  if (!isRegularFile(file_)) return nullptr;
  const std::string path = currentPath();
  const bool wasMoved = !path.empty() && !isSameFile(path, name_);
  return std::make_unique<FileInput>(duplicate(file_, name_), wasMoved ? path : name_, true);
}

bool LiveFile::replace(const Rewrite& rewrite) {
  const std::string path = isRegularFile(file_) ? currentPath() : "";
  if (path.empty()) return false;
  auto output =
      std::make_unique<AtomicOutput>(path, AtomicOutput::Options{.replaces = stampOf(file_)});
  Descriptor replacement = duplicate(output->descriptor(), name_);
  withoutWriteSignals([&] { rewrite(reopen(), std::move(output)); });
  file_ = std::move(replacement);
  lastKnownPath_ = path;
  sync_.reset();
  return true;
}

std::string LiveFile::requirePath() const {
  std::string path = isRegularFile(file_) ? currentPath() : "";
  if (!path.empty()) return path;
  throw Error(ErrorCode::Io, name_,
              "its old ticks cannot be dropped, since it is not a regular "
              "file or was deleted; record to a file that nothing else uses");
}

std::unique_ptr<LiveFile> LiveFile::createReplacement() const {
  // If the disk has been full from the start, there is nothing to replace.
  if (!file_.isOpen()) return std::make_unique<LiveFile>(lastKnownPath_, overwrite_, true);
  auto next = std::make_unique<LiveFile>(name_, true);
  next->unnamed_ = std::make_unique<AtomicOutput>(
      requirePath(), AtomicOutput::Options{.replaces = stampOf(file_)});
  next->file_ = duplicate(next->unnamed_->descriptor(), name_);
  next->maySignal_ = maySignal_;
  announceWriter(next->file_, true);
  return next;
}

void LiveFile::takePlaceOf(LiveFile& old) {
  if (!unnamed_) return;
  lastKnownPath_ = old.requirePath();
  unnamed_->publishOver(lastKnownPath_, stampOf(old.file_));
  unnamed_.reset();
  keepTrackOf(file_, lastKnownPath_);
  sync_ = std::move(old.sync_);
  syncInBackground();
}

std::unique_ptr<Output> createInPlace(const std::string& path, bool overwrite) {
  return std::make_unique<LiveFile>(path, overwrite);
}

}  // namespace replay::os
