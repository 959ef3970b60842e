#include "convert/discovery.h"

#include "convert/formats.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

bool isReplay(const std::string& path, const ReadOptions& options) {
  const Format* format = formatOfPath(path);
  if (format == nullptr || format->read == nullptr) return false;
  const std::string extension = os::extensionOf(path);
  if (extension == "csv") return options.commandSchema.has_value();
  if (extension != "txt" && (extension != "jsonl" || options.commandSchema)) return true;
  try {
    BufferedInput input(os::openInput(path));
    if (extension == "txt") return format->hasSignature(input);
    constexpr std::size_t roomForKey = 256;
    return asText(input.peek(roomForKey)).find("\"replay\"") != std::string_view::npos;
  } catch (const Error&) {
    // Whoever opens it next reports why it cannot be read.
    return true;
  }
}

}  // namespace

std::vector<std::string> replaysBelow(const std::string& folder, const ReadOptions& options) {
  std::vector<std::string> files = os::filesBelow(folder);
  std::erase_if(files, [&](const std::string& relative) {
    return !isReplay(os::joinPath(folder, relative), options);
  });
  return files;
}

}  // namespace replay
