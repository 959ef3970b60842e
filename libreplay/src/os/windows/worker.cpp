#include "os/worker.h"

#include <algorithm>
#include <csignal>
#include <thread>

#include "os/windows/system.h"

namespace replay::os {

std::size_t coreCount() { return std::max(1U, std::thread::hardware_concurrency()); }

SharedMemory::SharedMemory(std::size_t size, Descriptor file) : file_(std::move(file)) {
  if (!file_.isOpen()) {
    file_ = own(::CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                     static_cast<DWORD>(size), nullptr));
  }
  void* start = ::MapViewOfFile(handleOf(file_), FILE_MAP_WRITE, 0, 0, size);
  if (start == nullptr) failWithLastError("memory for worker processes", "share it");
  mapping_ = {start, ::UnmapViewOfFile};
}

bool canCopyProcess() { return false; }

Buffer runInCopy(const std::function<Buffer()>& /*work*/) {
  throw Error(ErrorCode::Unsupported, "Windows cannot copy a process; start a new one");
}

// The job and the process group that Process gives a worker see to the parent's end and to Ctrl-C.
void prepareAsWorker(std::int64_t /*parent*/, std::span<const DescriptorNumber> inherited,
                     bool /*quiet*/) {
  for (const DescriptorNumber each : inherited) {
    ::SetHandleInformation(handleOf(each), HANDLE_FLAG_INHERIT, 0);
  }
  // A crash must end the worker at once, with no dialogue box, and with a status that tells why.
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  std::signal(SIGABRT,
              [](int /*signal*/) { ::TerminateProcess(::GetCurrentProcess(), abortStatus); });
}

}  // namespace replay::os
