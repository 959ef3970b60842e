#include "jobs/in_place.h"

#include <fmt/format.h>

#include "convert/formats.h"
#include "core/remedies.h"

namespace replay {

InPlace::InPlace(const Job& job, std::size_t index, const os::FileStamp& stamp)
    : output_(job.output), path_(job.inputs.at(index).name), stamp_(stamp) {
  if (!job.inputs[index].copy.empty()) {
    if (output_.isDryRun) return;
    throw Error(ErrorCode::BadInput,
                fmt::format("{}: a pipe cannot be rewritten; {}", path_, remedy::writeCopy));
  }
  format_ = formatOfFile(path_, job.inputFormat).name;
  if (format_ == "rply" || format_ == "jsonl") return;
  throw Error(ErrorCode::Unsupported, fmt::format("{}: {} has no place for hashes; {}, as a .rply",
                                                  path_, format_, remedy::writeCopy));
}

void InPlace::write(RecordReader& replacement, const Ending& original) const {
  if (!original.complete) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format(
            "{}: it is cut off, which rewriting it would hide; {}, or run `replay recover` first",
            path_, remedy::writeCopy));
  }
  if (output_.isDryRun) return;
  const WriteOptions options{.compression = output_.compression,
                             .tickCount = replacement.tickCount()};
  copy(replacement, *formatNamed(format_).write(os::replaceIfUnchanged(path_, stamp_),
                                                replacement.header(), options));
}

}  // namespace replay
