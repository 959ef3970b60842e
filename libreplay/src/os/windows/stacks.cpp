#include "os/stacks.h"

namespace replay::os {

void callGame(void (*work)(const void*), const void* argument) { work(argument); }
Stack thrownStack() { return {}; }

StackReports::StackReports() = default;
StackReports::~StackReports() = default;
void StackReports::moveToThisProcess() {}

void askForStack(std::int64_t /*process*/) {}

}  // namespace replay::os
