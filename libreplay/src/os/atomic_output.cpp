#include "os/atomic_output.h"

#include <fmt/format.h>

#include "os/paths.h"
#include "os/process.h"
#include "os/writer_watch.h"

namespace replay::os {

AtomicOutput::AtomicOutput(const std::string& path, const Options& options)
    : FileOutput(Descriptor(), path), options_(options), target_(followLinks(path)) {
  requireReplaceable();
  createTemporary();
  inheritOwnerAndMode();
}

void AtomicOutput::claimTemporaryName(
    const std::function<std::error_code(const std::string&)>& create) {
  for (int attempt = 0; temporary_.path.empty(); ++attempt) {
    std::string name =
        joinPath(folderOf(target_), fmt::format(".replay-{}-{}.tmp", ownProcessId(), attempt));
    const std::error_code error = create(name);
    if (!error) {
      temporary_.path = std::move(name);
    } else if (error != std::errc::file_exists) {
      fail(name_, "create it", error);
    }
  }
}

void AtomicOutput::commit() {
  FileOutput::commit();
  publish();
}

void AtomicOutput::publish() {
  requireReplaceable();
  giveName((options_.overwrite || options_.replaces) && exists(target_));
}

void AtomicOutput::publishOver(const std::string& path, const FileStamp& stamp) {
  target_ = path;
  options_.replaces = stamp;
  publish();
}

void AtomicOutput::requireReplaceable() const {
  if (options_.replaces) {
    if (stampOf(target_) == *options_.replaces) return;
    throw Error(ErrorCode::Io, name_,
                "it was changed or replaced while it was being rewritten, so "
                "it is left as it is; try again");
  }
  if (!exists(target_)) return;
  if (!options_.overwrite) fail(name_, "create it", make_error_code(std::errc::file_exists));
  refuseIfBeingWritten(target_);
}

std::unique_ptr<Output> createAtomically(const std::string& path, bool overwrite) {
  // Write to a device or a pipe directly, since a rename would replace it.
  if (isSpecialFile(path)) {
    return std::make_unique<FileOutput>(openOrFail(path, Access::Write, "create it"), path);
  }
  return std::make_unique<AtomicOutput>(path, AtomicOutput::Options{.overwrite = overwrite});
}

void writeFile(const std::string& path, std::string_view content, bool overwrite) {
  const auto output = createAtomically(path, overwrite);
  output->write(asBytes(content));
  output->commit();
}

std::unique_ptr<Output> replaceIfUnchanged(const std::string& path, const FileStamp& stamp) {
  return std::make_unique<AtomicOutput>(path, AtomicOutput::Options{.replaces = stamp});
}

}  // namespace replay::os
