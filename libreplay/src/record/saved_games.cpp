#include "record/saved_games.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/clip_start.h"
#include "os/paths.h"

namespace replay {
namespace {

/// A slot's name comes from a command, so it must not be able to name another folder.
std::string stemFor(std::string_view slot) {
  std::string name;
  for (const unsigned char byte : slot) {
    const bool isPlain = std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte >= 0x80;
    name += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02x}", byte);
  }
  return name.empty() ? "%" : name;
}

}  // namespace

bool SavedGames::isTaken(const std::string& path) const {
  if (!replaces_) return os::exists(path);
  return std::ranges::any_of(spared_, [&](const auto& file) { return os::isSameFile(file, path); });
}

std::string SavedGames::choosePath(const std::string& slot) {
  const std::string stem = os::joinPath(folder_, stemFor(slot));
  if (!isTaken(stem + ".rply")) return stem + ".rply";
  for (int number = 2;; ++number) {
    std::string path = fmt::format("{}.{}.rply", stem, number);
    if (isTaken(path)) continue;
    notes_.push_back(fmt::format("{}.rply exists, so the saved game went to {}", stem, path));
    return path;
  }
}

void SavedGames::afterTick(Recorder& recorder, const StepOutput& output) {
  if (folder_.empty()) return;
  for (const SavedGame& saved : output.savedGames) {
    os::createFolders(folder_);
    SlotFile& file = fileOfSlot_[saved.slot];
    // A later save replaces the slot's earlier one, and no other file that has taken its name.
    const bool isOwn = !file.path.empty() && os::stampOf(file.path) == file.stamp;
    if (!isOwn) file.path = choosePath(saved.slot);
    Writer(isOwn ? os::replaceIfUnchanged(file.path, file.stamp)
                 : os::createAtomically(file.path, replaces_),
           savedGame(game_, recorder.nextTick() - 1, saved.save))
        .finish({});
    file.stamp = os::stampOf(file.path);
  }
}

}  // namespace replay
