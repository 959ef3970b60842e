#include "cli/options/input.h"

#include "cli/interrupt.h"
#include "container/rollbacks.h"
#include "convert/schema_file.h"
#include "os/paths.h"
#include "replay/edit.h"
#include "spectate/followed_replay.h"

namespace replay::cli {
namespace {

spectate::GoOn untilInterrupted() {
  return [interrupt = std::make_shared<Interrupt>()] {
    // Whoever reads the results must not have to wait for the game's next move.
    std::fflush(stdout);
    return !Interrupt::wasAsked();
  };
}

std::unique_ptr<spectate::FollowedReplay> follow(const std::string& path, spectate::GoOn goOn,
                                                 std::uint32_t maxExpansion) {
  if (!spectate::isServer(path))
    return std::make_unique<spectate::FollowedReplay>(path, std::move(goOn), maxExpansion);
  return std::make_unique<spectate::FollowedReplay>(
      spectate::connectToServer(path, std::move(goOn)), maxExpansion);
}

std::unique_ptr<RecordReader> followUntilInterrupted(const std::string& path,
                                                     std::uint32_t maxExpansion) {
  auto live = follow(path, untilInterrupted(), maxExpansion);
  live->onPredicted = [name = live->name()](Tick first) {
    Console().note(name + ": " + describePredicted(first) +
                   "; they are left out of a replay that is followed live");
  };
  return live;
}

}  // namespace

void InputOptions::declare(Arguments& arguments) {
  arguments.add("--input-format", "FORMAT", "The input's format, where it cannot be recognised",
                [this](const std::string& name) {
                  formatNamed(name);
                  read.format = name;
                });
  // Options are taken in the order of their declarations, so this one must precede --schema.
  arguments
      .add("-I,--import-path", "FOLDER", "Where --schema looks for imports; may be repeated",
           [this](const std::string& folder) {
             if (!os::isFolder(folder)) {
               throw Error(ErrorCode::BadInput, folder, "there is no such folder; check the path");
             }
             importFolders.push_back(folder);
           })
      .repeats = true;
  arguments.add(
      "--schema", "FILE:STRUCT", "The commands' type, for a text form that has none",
      [this](const std::string& given) { read.commandSchema = loadSchema(given, importFolders); });
  arguments.number("--max-expansion", read.maxExpansion, 1, UINT32_MAX,
                   "The work allowed for each byte of a replay (default: 4096)");
}

void InputOptions::declareFollow(Arguments& arguments) {
  arguments.flag("--follow", follows, "Read on as a .rply file grows, until its recording ends");
}

ReadOptions InputOptions::with(const Context& context) const {
  ReadOptions options = read;
  options.builtInModel = [&context](std::string_view name) -> std::optional<ModelInfo> {
    const ModelFactory* factory = context.builtIn(name);
    if (factory == nullptr) return std::nullopt;
    return factory->create()->info();
  };
  options.note = notePrinter();
  return options;
}

OnNote InputOptions::notePrinter() const {
  return [this](const Message& note) {
    if (notesGiven.insert(note.text).second) Console().note(note);
  };
}

std::unique_ptr<RecordReader> InputOptions::open(const Context& context,
                                                 const std::string& path) const {
  if (!isLive(path)) return openReplay(path, with(context));
  return followUntilInterrupted(path, read.maxExpansion);
}

bool InputOptions::copyIfLive(const std::string& path,
                              const std::function<std::unique_ptr<Output>()>& createCopy) const {
  if (!isLive(path)) return false;
  const auto live = followUntilInterrupted(path, read.maxExpansion);
  spectate::relay(*live, createCopy());
  return true;
}

bool InputOptions::isLive(const std::string& path) const {
  if (spectate::isServer(path)) return true;
  if (!follows) return false;
  if (spectate::canFollow(path)) return true;
  if (!os::isRegularFile(path)) return false;
  throw Error(ErrorCode::Unsupported, path,
              "only a .rply file says when its recording has ended; leave out --follow");
}

std::unique_ptr<RecordReader> InputOptions::openLive(const std::string& path,
                                                     spectate::GoOn goOn) const {
  return follow(path, std::move(goOn), read.maxExpansion);
}

std::unique_ptr<RecordReader> InputOptions::openSeekable(const Context& context,
                                                         const std::string& path) const {
  return makeSeekable(open(context, path));
}

void InputPaths::declare(Arguments& arguments) {
  arguments.list("PATH", "PATH", paths,
                 "Replays, folders of them, or tcp://HOST:PORT/TOKEN; - is standard input");
  arguments.text("--files-from", "FILE", listFile,
                 "Further paths, one a line; - is standard input");
}

std::vector<InputFile> InputPaths::expand(Console& console, const ReadOptions& options) const {
  return ReplayPaths::expand(options, [&](const Message& note) { console.note(note); });
}

}  // namespace replay::cli
