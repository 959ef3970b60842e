#pragma once

#include <memory>
#include <string>

#include "replay/io.h"
#include "replay/stream.h"

namespace replay {

enum class Compression {
  Fast,     ///< Tens of millions of commands a second.
  Max,      ///< Smaller, and slow to write but not to read.
  Archive,  ///< The smallest, and slow to read as well. For collections that are kept for years.
};

struct WriterOptions {
  Compression compression = Compression::Fast;
  bool overwrite = false;  ///< If false, a path that already exists is refused.
};

/// Writes a .rply file in bulk, through a temporary file that finish() renames. The same records
/// and options give the same bytes. To record a running game, see Recorder.
class Writer final : public RecordWriter {
 public:
  Writer(const std::string& path, const Header& header, WriterOptions options = {});
  Writer(std::unique_ptr<Output> output, const Header& header,
         Compression compression = Compression::Fast);
  Writer(Writer&&) noexcept;
  Writer& operator=(Writer&&) noexcept;
  ~Writer() override;

  void write(const TickRecord& record) override;
  void finish(const Ending& ending) override;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay
