#pragma once

#include <deque>
#include <set>

#include "cli/arguments.h"
#include "cli/context.h"
#include "convert/formats.h"
#include "edit/filter_reader.h"
#include "os/file.h"
#include "spectate/live_input.h"

namespace replay {
struct Job;
}

namespace replay::cli {

struct InputFile {
  std::string path;
  /// Its path below the folder that was named; or else just its name.
  std::string relative;
};

/// How to read a replay.
struct InputOptions {
  ReadOptions read;
  bool follows = false;
  std::vector<std::string> importFolders;
  mutable std::set<std::string> notesGiven;
  std::deque<os::SharedFile> copies;  ///< Made by addTo().

  void declare(Arguments& arguments);
  /// For a subcommand that has a use for a recording which is still under way.
  void declareFollow(Arguments& arguments);
  /// `read`, knowing the built-in models and printing the readers' notes. It borrows this object.
  [[nodiscard]] ReadOptions with(const Context& context) const;
  /// Prints each note only once, since a check opens its replay several times.
  [[nodiscard]] std::function<void(const Message&)> notePrinter() const;
  /// Ctrl-C ends an input that is live as if it were cut off, so what has come so far is kept.
  [[nodiscard]] std::unique_ptr<RecordReader> open(const Context& context,
                                                   const std::string& path) const;
  [[nodiscard]] std::unique_ptr<RecordReader> openSeekable(const Context& context,
                                                           const std::string& path) const;

  /// Makes `files` the job's inputs. Those that can be read only once are copied here first.
  void addTo(Job& job, const std::vector<InputFile>& files);

  /// Whether `path` is a server, or a file to be followed.
  [[nodiscard]] bool isLive(const std::string& path) const;
  [[nodiscard]] static std::unique_ptr<RecordReader> openLive(const std::string& path,
                                                              spectate::GoOn goOn);
};

/// Any number of replays: files, folders, and lists of those.
struct InputPaths {
  std::vector<std::string> paths;
  std::string listFile;
  /// Whether expand() names the files in a folder that it does not take for replays.
  bool notesOtherFiles = false;

  void declare(Arguments& arguments);
  /// Whether it can stand for more than one replay, however many it does today.
  [[nodiscard]] bool isBatch() const;
  [[nodiscard]] bool namesAny() const { return !paths.empty() || !listFile.empty(); }
  /// Throws Error (BadInput) if none was named.
  [[nodiscard]] std::vector<InputFile> expand(Console& console, const ReadOptions& options) const;
};

/// All of a file, or of standard input for `-`.
std::string readWhole(const std::string& path);

}  // namespace replay::cli
