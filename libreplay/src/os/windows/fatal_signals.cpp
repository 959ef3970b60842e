#include "os/fatal_signals.h"

#include <chrono>
#include <csignal>
#include <thread>

namespace replay::os {

std::string_view shortNameOfSignal(int signal) {
  if (signal == SIGSEGV) return "SIGSEGV";
  if (signal == SIGABRT) return "SIGABRT";
  if (signal == SIGFPE) return "SIGFPE";
  return signal == SIGILL ? "SIGILL" : "";
}

std::size_t writeInHandler(FileOutput& file, Bytes bytes) noexcept try {
  file.FileOutput::write(bytes);
  return bytes.size();
} catch (...) {
  return 0;
}

void sleepOneMillisecond() noexcept { std::this_thread::sleep_for(std::chrono::milliseconds(1)); }
void visitOwnCalls(CallVisitor /*visit*/, void* /*context*/) noexcept {}

FatalSignalWatch::FatalSignalWatch(Notify notify, void* context)
    : notify_(notify), context_(context) {}
FatalSignalWatch::~FatalSignalWatch() = default;

}  // namespace replay::os
