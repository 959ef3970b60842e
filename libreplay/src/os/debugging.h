#pragma once

// What a debugger needs to know about a process.

#include <cstdint>
#include <string>
#include <vector>

namespace replay::os {

/// Lets the descendants of `process` debug this one, where the system would admit only this one's
/// ancestors. Zero admits any process of the same user.
void admitDebugger(std::int64_t process);
std::int64_t ownThreadId();
/// A text that two processes share only if process ids mean the same to both. It differs in a
/// container, or on another machine.
std::string processSpace();
/// Whether the address is in this program, or in a library that it has loaded.
bool isInLoadedFile(std::uintptr_t address);

struct NamedProcess {
  std::int64_t id = 0;
  std::string name;  ///< May be empty.
};
/// The processes that this one has started, and their descendants, without shells. It is empty
/// where the system does not tell.
std::vector<NamedProcess> startedPrograms();

}  // namespace replay::os
