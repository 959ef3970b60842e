#pragma once

#include "jobs/job.h"
#include "replay/writer.h"

namespace replay {

/// Replaces one input of a job with a new version in the same format. It borrows the job.
class InPlace {
 public:
  /// Take `stamp` before the input is read: it tells if someone else changes the file meanwhile.
  /// Throws Error for a pipe, and for a format that cannot hold hashes.
  InPlace(const Job& job, std::size_t index, const os::FileStamp& stamp, bool isDryRun,
          bool canCopy = true);

  /// In a dry run it only checks. Throws Error, and leaves the file alone, if `original` is cut
  /// off.
  void write(RecordReader& replacement, const Ending& original,
             Compression compression = Compression::Fast) const;

 private:
  const std::string& path_;
  os::FileStamp stamp_;
  bool isDryRun_;
  Message orCopy_;  // Empty if the operation cannot write a copy instead.
  std::string_view format_;
};

}  // namespace replay
