#include "cli/print/path.h"

#include "core/text.h"
#include "os/own_process.h"

namespace replay::cli {

void printPath(Console& console, const std::string& path) {
  if (os::isTerminal(stdout) || path.find('\n') != std::string::npos) {
    console.line(path);
  } else {
    console.verbatim(path + '\n');
  }
}

JsonWriter& writePath(JsonWriter& out, const std::string& key, const std::string& path) {
  out.member(key, path);
  return isUtf8(path) ? out : out.key(key + "Base64").base64(asBytes(path));
}

}  // namespace replay::cli
