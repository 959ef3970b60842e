#include "convert/discovery.h"

#include "convert/formats.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

enum class Looks { Replay, Headerless, Other };

Looks looksOf(const std::string& path, const ReadOptions& options) try {
  const Format* format = formatOfPath(path);
  if (format == nullptr || format->read == nullptr) return Looks::Other;
  const std::string extension = os::extensionOf(path);
  if (extension == "csv") return options.commandSchema ? Looks::Replay : Looks::Other;
  if (extension == "txt" && os::fileNameOf(path) != "commands.txt") {
    BufferedInput input(os::openInput(path));
    return format->hasSignature(input) ? Looks::Replay : Looks::Other;
  }
  if (extension != "jsonl" || options.commandSchema) return Looks::Replay;
  BufferedInput input(os::openInput(path));
  constexpr std::size_t roomForKey = 256;
  const bool hasHeader = asText(input.peek(roomForKey)).find("\"replay\"") != std::string::npos;
  return hasHeader || !format->hasSignature(input) ? Looks::Replay : Looks::Headerless;
} catch (const Error&) {
  // Whoever opens it next reports why it cannot be read.
  return Looks::Replay;
}

}  // namespace

FoundReplays replaysBelow(const std::string& folder, const ReadOptions& options) {
  FoundReplays found;
  for (std::string& relative : os::filesBelow(folder)) {
    const Looks looks = looksOf(os::joinPath(folder, relative), options);
    if (looks == Looks::Other) continue;
    (looks == Looks::Replay ? found.replays : found.headerless).push_back(std::move(relative));
  }
  return found;
}

}  // namespace replay
