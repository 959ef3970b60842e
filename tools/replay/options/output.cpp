#include "cli/options/output.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/writer_watch.h"

namespace replay::cli {

Option& OutputOptions::declare(Arguments& arguments) {
  Option& output = declareWithoutFormat(arguments);
  arguments.add("--format", "FORMAT", "The output's format, if its name does not tell",
                [this](const std::string& name) {
                  formatNamed(name);
                  write.format = toLower(name);
                });
  return output;
}

Option& OutputOptions::declareWithoutFormat(Arguments& arguments) {
  Option& output =
      arguments.text("-o,--output", "FILE", path, "The file to write; - is standard output");
  output.required = output.isOutput = true;
  arguments.flag("--force", write.overwrite, "Replace a file that exists");
  arguments.add(
      "--compression", "fast|max|archive",
      "max is smaller and slow to write; archive is smallest and slow to read too (default: fast)",
      [this](const std::string& name) {
        if (name != "fast" && name != "max" && name != "archive") {
          throw Error(ErrorCode::BadInput,
                      fmt::format("there is no \"{}\"; give fast, max or archive", name));
        }
        write.compression = name == "fast"  ? Compression::Fast
                            : name == "max" ? Compression::Max
                                            : Compression::Archive;
      });
  return output;
}

void OutputOptions::prepare(Context& context, const std::string& listedInput) const {
  if (path == "-") {
    context.console.yieldStandardOutput();
    if (os::isTerminal(stdout) && write.format != "jsonl" && write.format != "csv") {
      throw Error(ErrorCode::BadInput,
                  "a replay's bytes would garble the terminal; redirect them, or write the text "
                  "form with --format jsonl");
    }
    return;
  }
  const auto protect = [&](const std::string& input) {
    os::refuseToOverwrite(input, path);
    os::keepNewFilesAsPrivateAs(input, os::normalPath(os::folderOf(path)));
  };
  std::ranges::for_each(context.inputs, protect);
  protect(listedInput);
  os::refuseIfBeingWritten(path);
  if (!write.overwrite && os::isRegularFile(path)) {
    throw Error(ErrorCode::Io, path,
                "it exists; choose another name, or pass --force to replace it");
  }
}

WriteOptions OutputOptions::notingTo(Console& console) const {
  WriteOptions options = write;
  options.note = [&console](const std::string& text) { console.note(text); };
  return options;
}

std::unique_ptr<RecordWriter> OutputOptions::create(const Header& header,
                                                    std::optional<std::int64_t> ticks,
                                                    Console* notes) const {
  WriteOptions options = notes != nullptr ? notingTo(*notes) : write;
  options.tickCount = ticks;
  return createReplay(path, header, options);
}

}  // namespace replay::cli
