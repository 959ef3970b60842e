#include "os/file_trace.h"

namespace replay::os {

// Windows shows another process's file accesses only to an administrator.
void traceFiles(const std::string& /*command*/,
                const std::function<void(const std::string&)>& /*onFile*/) {}

}  // namespace replay::os
