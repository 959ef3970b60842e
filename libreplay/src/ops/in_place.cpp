#include "ops/in_place.h"

#include "convert/formats.h"

namespace replay {

InPlace::InPlace(const Job& job, std::size_t index, const os::FileStamp& stamp, bool isDryRun,
                 bool canCopy)
    : path_(job.inputs.at(index).name),
      stamp_(stamp),
      isDryRun_(isDryRun),
      orCopy_(canCopy ? ", or " + Message(Remedy::WriteCopy) : Message()) {
  if (!job.inputs[index].copy.empty()) {
    if (isDryRun_) return;
    throw Error(ErrorCode::BadInput, path_, "a pipe cannot be rewritten; name a file" + orCopy_);
  }
  format_ = formatOfFile(path_, job.inputFormat).name;
  if (format_ == "rply" || format_ == "jsonl") return;
  throw Error(ErrorCode::Unsupported, path_,
              Message(format_) + " has no place for hashes; " + Remedy::WriteCopy + ", as a .rply");
}

void InPlace::write(RecordReader& replacement, const Ending& original,
                    Compression compression) const {
  if (!original.complete) {
    throw Error(
        ErrorCode::BadInput, path_,
        "it is cut off, which rewriting it would hide; run `replay recover` first" + orCopy_);
  }
  if (isDryRun_) return;
  const WriteOptions options{.compression = compression, .tickCount = replacement.tickCount()};
  copy(replacement, *formatNamed(format_).write(os::replaceIfUnchanged(path_, stamp_),
                                                replacement.header(), options));
}

}  // namespace replay
