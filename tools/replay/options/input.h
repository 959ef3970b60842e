#pragma once

#include <set>

#include "cli/arguments.h"
#include "cli/context.h"
#include "convert/formats.h"
#include "edit/filter_reader.h"
#include "ops/batch/replay_paths.h"
#include "spectate/live_input.h"

namespace replay::cli {

/// How to read a replay.
struct InputOptions {
  ReadOptions read;
  bool follows = false;
  std::vector<std::string> importFolders;
  mutable std::set<std::string> notesGiven;

  void declare(Arguments& arguments);
  /// For a subcommand that has a use for a recording which is still under way.
  void declareFollow(Arguments& arguments);
  /// `read`, knowing the built-in models and printing the readers' notes. It borrows this object.
  [[nodiscard]] ReadOptions with(const Context& context) const;
  /// Prints each note only once, since a check opens its replay several times.
  [[nodiscard]] OnNote notePrinter() const;
  /// Ctrl-C ends an input that is live as if it were cut off, so what has come so far is kept.
  [[nodiscard]] std::unique_ptr<RecordReader> open(const Context& context,
                                                   const std::string& path) const;
  [[nodiscard]] std::unique_ptr<RecordReader> openSeekable(const Context& context,
                                                           const std::string& path) const;

  /// See BatchRequest::copyIfLive.
  bool copyIfLive(const std::string& path,
                  const std::function<std::unique_ptr<Output>()>& createCopy) const;

  /// Whether `path` is a server, or a file to be followed.
  [[nodiscard]] bool isLive(const std::string& path) const;
  [[nodiscard]] std::unique_ptr<RecordReader> openLive(const std::string& path,
                                                       spectate::GoOn goOn) const;
};

struct InputPaths : ReplayPaths {
  void declare(Arguments& arguments);
  [[nodiscard]] std::vector<InputFile> expand(Console& console, const ReadOptions& options) const;
};

}  // namespace replay::cli
