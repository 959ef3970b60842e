#pragma once

#include "cli/options/input.h"
#include "edit/match_diff.h"

namespace replay::cli {

/// The replays that `diff` and `report` are given.
class ComparedFiles {
 public:
  using Open = std::function<std::unique_ptr<RecordReader>(const std::string& path)>;

  /// Replaces each folder with the replays below it. Throws Error (BadInput).
  void expand(Context& context, const InputOptions& input);
  [[nodiscard]] bool hasFolder() const { return hasFolder_; }
  /// Whether they are compared as the files of a match, and not as two replays.
  [[nodiscard]] bool isMatch() const { return paths.size() > (hasFolder_ ? 1 : 2); }
  /// The path that `error` is about, or else the first.
  [[nodiscard]] const std::string& fileOf(const Error& error) const;

  /// The readers last as long as this object. A file that cannot be opened is reported, and moves
  /// from `paths` to `unreadable`. Throws Error if fewer than two are left.
  std::vector<RecordReader*> open(Context& context, const Open& open);
  /// Reports the files that are damaged or cut off, and returns the status that all faults give.
  Exit noteFaults(Context& context, const MatchDiff& match) const;

  std::vector<std::string> paths;
  std::vector<std::string> unreadable;

 private:
  bool hasFolder_ = false;
  std::vector<std::unique_ptr<RecordReader>> readers_;
};

}  // namespace replay::cli
