#include "cli/one_table.h"

#include "cli/print/path.h"
#include "convert/csv/csv_table.h"

namespace replay::cli {

bool isTable(const OutputOptions& output) {
  const Format* format =
      output.write.format.empty() ? formatOfPath(output.path) : &formatNamed(output.write.format);
  return format != nullptr && format->name == "csv";
}

Exit convertToOneTable(Context& context, const std::vector<InputFile>& files,
                       const InputOptions& input, const OutputOptions& output) {
  for (const InputFile& file : files) output.prepare(context, file.path);
  CsvTable table(output.path == "-" ? os::standardOutput()
                                    : os::createAtomically(output.path, output.write.overwrite),
                 true);
  Exit status = Exit::Fine;
  std::size_t added = 0;
  for (const InputFile& file : files) {
    std::unique_ptr<RecordReader> reader;
    const std::optional<Error> error = errorFrom([&] {
      reader = input.open(context, file.path);
      table.begin(reader->header(), file.path);
      while (const TickRecord* record = reader->next()) table.write(*record);
    });
    if (error) {
      if (reader) table.abandonReplay();
      status = worse(status, context.fail(file.path, error->in(file.path)));
      continue;
    }
    const bool isComplete = reader->ending().complete;
    status = worse(status, context.noteIfIncomplete(file.path, isComplete));
    JsonWriter out;
    writePath(writePath(out.beginObject(), "file", file.path), "output", output.path);
    out.member("status", isComplete ? "converted" : "incomplete").endObject();
    if (context.json) context.console.json(out);
    context.console.progress(++added, files.size(), "files");
  }
  if (added > 0) table.finish();
  return status;
}

}  // namespace replay::cli
