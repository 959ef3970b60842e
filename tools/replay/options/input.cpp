#include "cli/options/input.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/interrupt.h"
#include "convert/discovery.h"
#include "convert/schema_file.h"
#include "core/byte_order_mark.h"
#include "core/text.h"
#include "jobs/job.h"
#include "os/file.h"
#include "os/memory_io.h"
#include "os/paths.h"
#include "replay/edit.h"
#include "spectate/followed_replay.h"

namespace replay::cli {
namespace {

/// A path a line, or each ended by a zero byte, as `find -print0` writes them.
std::vector<std::string> pathsListedIn(std::string_view list) {
  const char separator = list.find('\0') != std::string_view::npos ? '\0' : '\n';
  list = withoutByteOrderMark(list);
  std::vector<std::string> paths;
  while (!list.empty()) {
    std::string_view path = list.substr(0, list.find(separator));
    list.remove_prefix(std::min(list.size(), path.size() + 1));
    if (separator == '\n' && path.ends_with('\r')) path.remove_suffix(1);
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

std::string skippedNote(const std::string& folder, std::span<const std::string> files) {
  const auto shown = files.first(std::min<std::size_t>(files.size(), 10));
  return fmt::format(
      "{}: skipped {} not known as a replay by name: {}{}", folder, counted(files.size(), "file"),
      fmt::join(shown, ", "),
      shown.size() < files.size() ? fmt::format(" and {} more", files.size() - shown.size()) : "");
}

spectate::GoOn untilInterrupted() {
  return [interrupt = std::make_shared<Interrupt>()] {
    // Whoever reads the results must not have to wait for the game's next move.
    std::fflush(stdout);
    return !Interrupt::wasAsked();
  };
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

std::function<void(const Message&)> InputOptions::notePrinter() const {
  return [this](const Message& note) {
    if (notesGiven.insert(note.text).second) Console().note(note);
  };
}

std::unique_ptr<RecordReader> InputOptions::open(const Context& context,
                                                 const std::string& path) const {
  if (!isLive(path)) return openReplay(path, with(context));
  return openLive(path, untilInterrupted());
}

void InputOptions::addTo(Job& job, const std::vector<InputFile>& files) {
  job.inputFormat = read.format;
  job.commandSchema = read.commandSchema;
  std::map<std::string, JobInput> copied;
  for (const InputFile& file : files) {
    const std::string& path = file.path;
    JobInput& input =
        job.inputs.emplace_back(copied.contains(path) ? copied[path] : JobInput{path});
    const std::optional<Error> error = errorFrom([&] {
      const bool isPipe =
          path == "-" || (!os::isRegularFile(path) && os::exists(path) && !os::isFolder(path));
      if (!input.copy.empty() || (!isPipe && !isLive(path))) return;
      if (!isPipe) {
        // A live replay says by itself where it ends, so it has to be read as it is copied.
        const auto live = openLive(path, untilInterrupted());
        spectate::relay(*live, os::SharedFile::write(copies.emplace_back().path()));
        input = copied[path] = {path, copies.back().path()};
        return;
      }
      const auto pipe = path == "-" ? os::standardInput() : os::openInput(path);
      os::copyBytes(*pipe, *os::SharedFile::write(copies.emplace_back().path()));
      input = copied[path] = {pipe->name(), copies.back().path()};
    });
    if (error) input.problem = error->message();
  }
}

bool InputOptions::isLive(const std::string& path) const {
  if (spectate::isServer(path)) return true;
  if (!follows) return false;
  if (spectate::canFollow(path)) return true;
  if (!os::isRegularFile(path)) return false;
  throw Error(ErrorCode::Unsupported, path,
              "only a .rply file says when its recording has ended; leave out --follow");
}

std::unique_ptr<RecordReader> InputOptions::openLive(const std::string& path, spectate::GoOn goOn) {
  if (spectate::isServer(path)) {
    return std::make_unique<Reader>(spectate::connectToServer(path, std::move(goOn)));
  }
  return std::make_unique<spectate::FollowedReplay>(path, std::move(goOn));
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

bool InputPaths::isBatch() const {
  return paths.size() > 1 || !listFile.empty() || std::ranges::any_of(paths, os::isFolder);
}

std::vector<InputFile> InputPaths::expand(Console& console, const ReadOptions& options) const {
  std::vector<std::string> all = paths;
  if (!listFile.empty()) {
    for (std::string& path : pathsListedIn(readWhole(listFile))) all.push_back(std::move(path));
  }
  if (all.empty()) throw Error(ErrorCode::BadInput, "no replay was named; give a file or a folder");
  std::vector<InputFile> files;
  for (const std::string& path : all) {
    const auto [found, headerless, others] =
        os::isFolder(path) ? replaysBelow(path, options) : FoundReplays();
    if (notesOtherFiles && !others.empty()) console.note(skippedNote(path, others));
    if (!headerless.empty()) {
      console.note(fmt::format("{}: left out {} with no replay's header, such as {}", path,
                               counted(headerless.size(), ".jsonl file"), headerless.front()));
    }
    // A folder with no replay stays, to fail in its turn when it is opened.
    if (found.empty()) files.push_back({path, os::fileNameOf(path)});
    for (const std::string& relative : found) {
      files.push_back({os::joinPath(path, relative), relative});
    }
  }
  return files;
}

std::string readWhole(const std::string& path) {
  Buffer bytes;
  MemoryOutput output(bytes);
  os::copyBytes(*(path == "-" ? os::standardInput() : os::openInput(path)), output);
  return std::string(asText(bytes));
}

}  // namespace replay::cli
