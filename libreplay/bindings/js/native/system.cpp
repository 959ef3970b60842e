// What os/posix/ is to a native build: the system's calls, here answered by JavaScript. There are
// no threads, signals, locks or other processes.

#include <array>

#include "imports.h"
#include "os/atomic_output.h"
#include "os/background_sync.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/stacks.h"
#include "os/system_facts.h"
#include "os/writer_watch.h"

namespace replay::os {
namespace {

using namespace js_files;

std::error_code errorOf(int result) { return {result < 0 ? -result : 0, std::generic_category()}; }

int checked(int result, const std::string& name, std::string_view action) {
  if (result < 0) fail(name, action, errorOf(result));
  return result;
}

/// All zeros if there is no such file.
FileStatus statusOf(const char* path, int file = -1) {
  FileStatus status{};
  return fileStatus(path, file, &status) == 0 ? status : FileStatus{};
}

FileStatus statusOf(const Descriptor& file) { return statusOf(nullptr, file.number()); }

FileStamp stampFrom(const FileStatus& status) {
  return {status.device, status.inode, status.size, status.modifiedNanoseconds};
}

}  // namespace

Descriptor::~Descriptor() {
  if (isOpen()) fileClose(number_);
}

Descriptor openOrFail(const std::string& path, Access access, std::string_view action) {
  const OpenTo purpose = access == Access::Read ? OpenTo::Read : OpenTo::Write;
  return Descriptor(checked(fileOpen(path.c_str(), purpose, nullptr), path, action));
}

void requireWritable(const std::string& path) {
  checked(fileCheckWritable(path.c_str()), path, "create it");
}

Descriptor duplicate(const Descriptor& file, const std::string& name) {
  return Descriptor(checked(fileDuplicate(file.number()), name, "open it"));
}

Descriptor createScratch(std::string&) {
  throw Error(ErrorCode::Unsupported, "a pipe cannot be read twice; give a file, or its bytes");
}

FileStamp stampOf(const std::string& path) { return stampFrom(statusOf(path.c_str())); }
FileStamp stampOf(const Descriptor& file) { return stampFrom(statusOf(file)); }
bool isRegularFile(const Descriptor& file) { return statusOf(file).isRegular != 0; }
bool isAtStart(const Descriptor&) { return true; }
bool wasDeleted(const Descriptor& file) { return isRegularFile(file) && statusOf(file).links == 0; }

std::size_t FileInput::read(std::span<std::uint8_t> buffer) {
  const double offset = canSeek_ ? static_cast<double>(offset_) : -1;
  const int count =
      checked(fileRead(file_.number(), buffer.data(), buffer.size(), offset), name_, "read it");
  offset_ += count;
  return count;
}

void FileOutput::write(Bytes bytes) {
  while (!bytes.empty()) {
    const int count = fileWrite(file_.number(), bytes.data(), bytes.size());
    bytes = bytes.subspan(checked(count, name_, "write it"));
  }
}

void FileOutput::commit() { checked(fileSync(file_.number()), name_, "write it"); }

AtomicOutput::TemporaryName::~TemporaryName() {
  if (!path.empty()) fileRemove(path.c_str());
}

void AtomicOutput::createTemporary() {
  claimTemporaryName([&](const std::string& name) {
    const int number = fileOpen(name.c_str(), OpenTo::Create, target_.c_str());
    if (number >= 0) file_ = Descriptor(number);
    return errorOf(number);
  });
}

void AtomicOutput::inheritOwnerAndMode() {}

void AtomicOutput::giveName(bool replaces) {
  checked(fileRename(temporary_.path.c_str(), target_.c_str(), replaces), name_, "create it");
  temporary_.path.clear();
}

bool exists(const std::string& path) { return statusOf(path.c_str()).links != 0; }
bool isRegularFile(const std::string& path) { return statusOf(path.c_str()).isRegular != 0; }
bool isSpecialFile(const std::string& path) { return exists(path) && !isRegularFile(path); }
bool isSameFile(const std::string& a, const std::string& b) {
  return exists(a) && stampOf(a).isSameFileAs(stampOf(b));
}

std::string followLinks(const std::string& path) {
  std::array<char, 4096> resolved{};
  const int size = fileResolve(path.c_str(), resolved.data(), resolved.size());
  return {resolved.data(), static_cast<std::size_t>(checked(size, path, "resolve it"))};
}

// These two are given only what followLinks() has returned.
std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }
std::string joinPath(const std::string& folder, const std::string& name) { return folder + name; }

// JavaScript syncs what it has written, and a file's folder with it.
BackgroundSync::BackgroundSync(std::chrono::milliseconds) {}
BackgroundSync::~BackgroundSync() = default;
void BackgroundSync::watch(const std::string&) {}
void syncFolder(const std::string&) {}

std::string currentPathOf(const Descriptor&) { return ""; }
void keepTrackOf(Descriptor&, const std::string&) {}
void announceWriter(const Descriptor&, bool) {}
void withdrawWriter(const Descriptor&) {}
void refuseIfBeingWritten(const std::string&) {}
bool fileSizeIsLimited() { return false; }
void withoutWriteSignals(const std::function<void()>& work) { work(); }

std::optional<std::string> environmentVariable(const std::string& name) {
  std::array<char, 4096> value{};
  const int size = variableValue(name.c_str(), value.data(), value.size());
  return size > 0 ? std::optional(std::string(value.data(), size)) : std::nullopt;
}

std::int64_t ownProcessId() { return 1; }
Pipe startInForkedCopy(const std::function<int()>&, const std::function<std::string()>&) {
  return {};
}
bool waitForAny(std::span<const Readiness>, std::chrono::milliseconds) { return false; }
bool Pipe::receive(std::string&) { return false; }
Readiness Pipe::readyToReceive() { return {}; }

void callGame(void (*work)(const void*), const void* argument) { work(argument); }
Stack thrownStack() { return {}; }
SystemFacts systemFacts(const void*) { return {}; }

}  // namespace replay::os

// The C library leaves these to Emscripten's own JavaScript.
extern "C" void _abort_js() { __builtin_trap(); }
extern "C" double emscripten_get_now() { return 0; }

// Only the library itself throws in C++, so no type's name is worth the demangler's 100 KB.
extern "C" char* __cxa_demangle(const char*, char*, size_t*, int*) { return nullptr; }
