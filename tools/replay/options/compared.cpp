#include "cli/options/compared.h"

#include <algorithm>

#include "os/paths.h"

namespace replay::cli {

void ComparedFiles::expand(Context& context, const InputOptions& input) {
  if (std::ranges::count(paths, "-") > 1)
    throw Error(ErrorCode::BadInput, "standard input holds one replay; name a file for the other");
  hasFolder_ = std::ranges::any_of(paths, os::isFolder);
  if (!hasFolder_) return;
  const InputPaths named{{std::exchange(paths, {})}};
  for (const InputFile& file : named.expand(context.console, input.read)) {
    // Opening a folder that holds no replay gives the error that says so.
    if (os::isFolder(file.path)) static_cast<void>(input.open(context, file.path));
    paths.push_back(file.path);
  }
}

const std::string& ComparedFiles::fileOf(const Error& error) const {
  const auto found = std::ranges::find(paths, error.file());
  return found != paths.end() ? *found : paths.front();
}

std::vector<RecordReader*> ComparedFiles::open(Context& context, const Open& open) {
  requirePeerCount(paths.size());
  std::vector<RecordReader*> readers;
  std::vector<std::string> opened;
  for (const std::string& path : paths) {
    const auto error =
        errorFrom([&] { readers.push_back(readers_.emplace_back(open(path)).get()); });
    if (error) context.console.error(error->message());
    (error ? unreadable : opened).push_back(path);
  }
  if (readers.size() < 2)
    throw Error(ErrorCode::BadInput, "fewer than two replays can be read, so nothing was compared");
  paths = std::move(opened);
  return readers;
}

Exit ComparedFiles::noteFaults(Context& context, const MatchDiff& match) const {
  Exit status = unreadable.empty() ? Exit::Fine : Exit::Trouble;
  for (const PeerFile& file : match.files) {
    if (file.damage) context.console.error(file.damage->message());
    status = worse(
        status, file.damage ? Exit::Trouble : context.noteIfIncomplete(file.name, file.isComplete));
  }
  return status;
}

}  // namespace replay::cli
