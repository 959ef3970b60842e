#pragma once

// What a recorder needs to note a fatal signal. All the functions are safe in a signal's handler.

#include <atomic>

#include "os/file_streams.h"

namespace replay::os {

/// Such as "SIGSEGV". Empty for a rare one.
std::string_view shortNameOfSignal(int signal);

/// Returns how many of the bytes were written.
std::size_t writeInHandler(FileOutput& file, Bytes bytes) noexcept;
void sleepOneMillisecond() noexcept;

/// Visits the calls of this thread, innermost first, from the code that a signal has interrupted.
/// Windows gives none.
using CallVisitor = void (*)(void* context, std::string_view module, std::uint64_t address);
void visitOwnCalls(CallVisitor visit, void* context) noexcept;

/// While this lives, a fatal signal is first given to `notify`, and then goes where it would have
/// gone. A process may have several. On Windows it does nothing.
class FatalSignalWatch {
 public:
  using Notify = void (*)(void* context, int signal);

  /// A stack overflow is seen only on the thread that calls this.
  FatalSignalWatch(Notify notify, void* context);
  FatalSignalWatch(const FatalSignalWatch&) = delete;
  FatalSignalWatch& operator=(const FatalSignalWatch&) = delete;
  ~FatalSignalWatch();  // NOLINT(performance-trivially-destructible): it is empty only on Windows.

  /// Tells this watch and all older ones.
  void notifyAll(int signal) const {
    for (const FatalSignalWatch* each = this; each != nullptr; each = each->older_)
      each->notify_(each->context_, signal);
  }

 private:
  Notify notify_;
  void* context_;
  std::atomic<FatalSignalWatch*> older_ = nullptr;
};

}  // namespace replay::os
