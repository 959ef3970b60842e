#include "ops/convert.h"

#include <fmt/format.h>

#include <set>

#include "convert/csv/csv_table.h"
#include "convert/formats.h"
#include "os/paths.h"

namespace replay {
namespace {

bool isProject(const std::string& path) {
  const Format* format = formatOfPath(path);
  return format != nullptr && isProjectOf(*format, path);
}

/// Whether the file was found only because `outputFolder` lies inside a folder that was named.
bool isEarlierOutput(const InputFile& file, const std::string& outputFolder) {
  const std::string named = file.path.substr(0, file.path.size() - file.relative.size()) + ".";
  return file.relative.find('/') != std::string::npos && os::isWithin(file.path, outputFolder) &&
         !os::isWithin(named, outputFolder);
}

void markConverted(Conversion& conversion, const Ending& ending) {
  conversion.status =
      ending.complete ? Conversion::Status::Converted : Conversion::Status::Incomplete;
  conversion.losses.complete = ending.complete;
}

}  // namespace

std::string_view nameOf(Conversion::Status status) {
  constexpr std::array names = {"converted", "incomplete", "skipped", "planned", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

void listMembers(Members& members, const Conversion& conversion) {
  members.addPath("file", conversion.input).addPath("output", conversion.output);
  members.add("status", conversion.status);
}

Conversion ConvertRequest::plan(std::string input, std::string output) const {
  const bool isSkipped = skipsExisting && os::isRegularFile(output);
  return {std::move(input), std::move(output),
          isSkipped ? Conversion::Status::Skipped : Conversion::Status::Planned};
}

void ConvertRequest::convert(RecordReader& reader, Conversion& conversion,
                             const OnNote& note) const {
  if (isDryRun) return;
  if (!folder.empty()) os::createFolders(os::folderOf(conversion.output));
  const WriteOptions options{format, compression, overwrite, reader.tickCount(), note};
  copy(reader, *createReplay(conversion.output, reader.header(), options));
  markConverted(conversion, reader.ending());
  for (const UnknownBlock& block : reader.ending().unknownBlocks) {
    if (!block.safeToCopy) conversion.losses.unknownBlocks.push_back({block.type});
  }
}

std::vector<Conversion> planConversions(std::vector<InputFile> files,
                                        const ConvertRequest& request) {
  const std::string usual(formatNamed(request.format).suffixes.front().substr(1));
  const auto outputOf = [&](const InputFile& file, const std::string& extension) {
    const std::string place = request.keepsPaths ? os::madeRelative(file.path) : file.relative;
    return os::joinPath(request.folder, os::withExtension(place, extension));
  };
  std::erase_if(files,
                [&](const InputFile& file) { return isEarlierOutput(file, request.folder); });
  std::set<std::string> movieOutputs;
  for (const InputFile& file : files) {
    if (!isProject(file.path)) movieOutputs.insert(outputOf(file, usual));
  }
  std::vector<Conversion> conversions;
  std::map<std::string, std::size_t> writers;
  for (InputFile& file : files) {
    std::string output = outputOf(file, usual);
    // An editor's project usually lies beside the movie that was exported from it.
    if (isProject(file.path) && movieOutputs.contains(output))
      output = outputOf(file, os::extensionOf(file.path) + '.' + usual);
    // In a folder that is converted in place, this is an output of the run that is being resumed.
    if (request.skipsExisting && os::isSameFile(file.path, output)) continue;
    const auto [writer, isNew] = writers.emplace(os::followLinks(output), conversions.size());
    if (!isNew) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("{} and {} would both become {}; rename one, or ",
                              conversions[writer->second].input, file.path, output) +
                      Remedy::KeepPaths + " if their folders differ");
    }
    conversions.push_back(request.plan(std::move(file.path), std::move(output)));
  }
  for (const Conversion& conversion : conversions) {
    const auto writer = writers.find(os::followLinks(conversion.input));
    if (writer != writers.end())
      os::refuseToOverwrite(conversion.input, conversions[writer->second].output);
  }
  return conversions;
}

void ConvertTask::run(WorkerContext& worker, std::size_t index, Result& result) const {
  result = planned.at(index);
  if (result.status == Conversion::Status::Planned)
    request.convert(*worker.open(index), result, worker.note);
}

void convertReplays(const Batch& batch, const ConvertTask& task,
                    const BatchListener<Conversion>& listener) {
  WorkerPool(batch.job, task, batch.workers)
      .run(task.planned.size(), [&](std::size_t index, const JobResult<Conversion>& done) {
        batch.tell(listener, index,
                   [&] { return done.error ? throw done.error->asError() : done.value; });
        return true;
      });
}

void convertToOneTable(const std::vector<InputFile>& files,
                       const std::function<std::unique_ptr<RecordReader>(const std::string&)>& open,
                       const std::string& path, bool overwrite, const OnNote& note,
                       const BatchListener<Conversion>& listener) {
  CsvTable table(path == "-" ? os::standardOutput() : os::createAtomically(path, overwrite), true,
                 note);
  bool hasAny = false;
  for (const InputFile& file : files) {
    std::unique_ptr<RecordReader> reader;
    const std::optional<Error> error = errorFrom([&] {
      reader = open(file.path);
      table.begin(reader->header(), file.path);
      while (const TickRecord* record = reader->next()) table.write(*record);
    });
    if (error) {
      if (reader) table.abandonReplay();
      listener.onError(file.path, file.path == "-" ? *error : error->in(file.path));
      continue;
    }
    Conversion conversion{file.path, path};
    markConverted(conversion, reader->ending());
    listener.onResult(file.path, conversion);
    hasAny = true;
  }
  if (hasAny) table.finish();
}

}  // namespace replay
