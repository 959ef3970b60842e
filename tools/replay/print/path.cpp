#include "cli/print/path.h"

#include <unistd.h>

#include "core/text.h"

namespace replay::cli {

void printPath(Console& console, const std::string& path) {
  if (::isatty(STDOUT_FILENO) != 0 || path.find('\n') != std::string::npos) {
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
