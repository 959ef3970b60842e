#pragma once

#include <functional>
#include <string>

namespace replay::os {

/// Whether this system has traceFiles() at all. It may still forbid it.
#ifdef __linux__
constexpr bool hasFileTrace = true;
#else
constexpr bool hasFileTrace = false;
#endif

/// Runs a shell command on this process's standard input and output, and drops its errors.
/// `onFile` gets the real path of each regular file that the command or its descendants run, or
/// open only to read. Where tracing is not possible, nothing runs and `onFile` is never called.
/// This process must have no other children.
void traceFiles(const std::string& command, const std::function<void(const std::string&)>& onFile);

}  // namespace replay::os
