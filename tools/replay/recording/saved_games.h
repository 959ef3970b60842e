#pragma once

#include <map>

#include "cli/recording/feed.h"

namespace replay::cli {

/// Writes each game that is saved from within the game to `folder`/SLOT.rply. Where that name is
/// taken, it uses SLOT.2.rply or the like: a command must not be able to destroy a file.
class SavedGames {
 public:
  /// With no folder it writes nothing. If it `replaces`, only the names in `spared` are taken.
  SavedGames(std::string folder, bool replaces, std::vector<std::string> spared)
      : folder_(std::move(folder)), replaces_(replaces), spared_(std::move(spared)) {}

  void write(const Header& header, Tick tick, const StepOutput& output);
  /// For each slot whose own name was taken, a line that says where it went.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  [[nodiscard]] bool isTaken(const std::string& path) const;
  std::string choosePath(const std::string& slot);

  std::string folder_;
  bool replaces_;
  std::vector<std::string> spared_;
  std::map<std::string, std::string> pathOfSlot_;
  std::vector<std::string> notes_;
};

}  // namespace replay::cli
