#pragma once

#include <map>

#include "os/file.h"
#include "record/loop.h"

namespace replay {

/// Writes each game that is saved from within the game to `folder`/SLOT.rply. Where that name is
/// taken, it uses SLOT.2.rply or the like: a command must not be able to destroy a file.
class SavedGames final : public Feed {
 public:
  /// With no folder it writes nothing. If it `replaces`, it overwrites any file but those in
  /// `spared`. It borrows `game`, the header of the recording.
  SavedGames(const Header& game, std::string folder, bool replaces = false,
             std::vector<std::string> spared = {})
      : game_(game), folder_(std::move(folder)), replaces_(replaces), spared_(std::move(spared)) {}

  void afterTick(Recorder& recorder, const StepOutput& output) override;
  /// For each slot whose own name was taken, a line that says where it went.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  struct SlotFile {
    std::string path;
    os::FileStamp stamp;
  };

  [[nodiscard]] bool isTaken(const std::string& path) const;
  std::string choosePath(const std::string& slot);

  const Header& game_;
  std::string folder_;
  bool replaces_;
  std::vector<std::string> spared_;
  std::map<std::string, SlotFile> fileOfSlot_;
  std::vector<std::string> notes_;
};

}  // namespace replay
