#include "os/live_file.h"

#include "os/atomic_output.h"
#include "os/paths.h"
#include "os/writer_watch.h"

namespace replay::os {

void LiveFile::write(Bytes bytes) {
  // Holding signals back costs two system calls a tick, so an ordinary file does without it.
  if (!maySignal_) return FileOutput::write(bytes);
  withoutWriteSignals([&] { file_.isOpen() ? FileOutput::write(bytes) : create(bytes); });
}

void LiveFile::create(Bytes firstBytes) {
  if (isSpecialFile(name_)) {
    file_ = openOrFail(name_, Access::Write, "create it");
    return FileOutput::write(firstBytes);
  }
  if (overwrite_ && exists(name_)) requireWritable(name_);
  lastKnownPath_ = followLinks(name_);
  // The file must start with a name, or currentPathOf() would not follow its later renames.
  AtomicOutput fresh(name_, {.overwrite = overwrite_, .startsNamed = true});
  announceWriter(fresh.descriptor());
  fresh.write(firstBytes);
  Descriptor kept = duplicate(fresh.descriptor(), name_);
  fresh.publish();
  file_ = std::move(kept);
  maySignal_ = fileSizeIsLimited();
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
  return true;
}

std::string LiveFile::requirePath() const {
  std::string path = isRegularFile(file_) ? currentPath() : "";
  if (!path.empty()) return path;
  throw Error(ErrorCode::Io, name_ +
                                 ": its old ticks cannot be dropped, since it is not a regular "
                                 "file or was deleted; record to a file that nothing else uses");
}

std::unique_ptr<LiveFile> LiveFile::createReplacement() const {
  auto next = std::make_unique<LiveFile>(name_, true);
  next->unnamed_ = std::make_unique<AtomicOutput>(
      requirePath(), AtomicOutput::Options{.replaces = stampOf(file_)});
  next->file_ = duplicate(next->unnamed_->descriptor(), name_);
  next->maySignal_ = maySignal_;
  return next;
}

void LiveFile::takePlaceOf(const LiveFile& old) {
  lastKnownPath_ = old.requirePath();
  unnamed_->publishOver(lastKnownPath_, stampOf(old.file_));
  unnamed_.reset();
  keepTrackOf(file_, lastKnownPath_);
  announceWriter(file_);
}

std::unique_ptr<Output> createInPlace(const std::string& path, bool overwrite) {
  return std::make_unique<LiveFile>(path, overwrite);
}

}  // namespace replay::os
