#include "convert/discovery.h"

#include "convert/formats.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

enum class FileKind { Replay, Headerless, Other };

FileKind kindOf(const std::string& path, const ReadOptions& options) try {
  const Format* format = formatOfPath(path);
  if (format == nullptr) return FileKind::Other;
  const std::string extension = os::extensionOf(path);
  if (extension == "csv") return options.commandSchema ? FileKind::Replay : FileKind::Other;
  if (extension == "txt" && os::fileNameOf(path) != "commands.txt") {
    BufferedInput input(os::openInput(path));
    return format->hasSignature(input) ? FileKind::Replay : FileKind::Other;
  }
  if (extension != "jsonl" || options.commandSchema) return FileKind::Replay;
  BufferedInput input(os::openInput(path));
  constexpr std::size_t roomForKey = 256;
  const bool hasHeader = asText(input.peek(roomForKey)).find("\"replay\"") != std::string::npos;
  return hasHeader || !format->hasSignature(input) ? FileKind::Replay : FileKind::Headerless;
} catch (const Error&) {
  // List an unreadable file as a replay, so that opening it later reports the error.
  return FileKind::Replay;
}

}  // namespace

FoundReplays replaysBelow(const std::string& folder, const ReadOptions& options) {
  FoundReplays found;
  for (std::string& relative : os::filesBelow(folder)) {
    const FileKind kind = kindOf(os::joinPath(folder, relative), options);
    std::vector<std::string>& list = kind == FileKind::Replay       ? found.replays
                                     : kind == FileKind::Headerless ? found.headerless
                                                                    : found.others;
    list.push_back(std::move(relative));
  }
  return found;
}

}  // namespace replay
