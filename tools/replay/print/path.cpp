#include "cli/print/path.h"

#include "os/own_process.h"

namespace replay::cli {

void printPath(Console& console, const std::string& path) {
  if (os::isTerminal(stdout) || path.find('\n') != std::string::npos) {
    console.line(path);
  } else {
    console.verbatim(path + '\n');
  }
}

}  // namespace replay::cli
