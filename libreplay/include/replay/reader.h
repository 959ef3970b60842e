#pragma once

#include <memory>
#include <string>

#include "replay/io.h"
#include "replay/stream.h"

namespace replay {

/// Reads a .rply file or stream, with one chunk in memory at a time. Opening and seeking in a
/// finished file cost the same whatever its length. An unfinished file has no index, so the first
/// seek scans it.
class Reader final : public RecordReader {
 public:
  /// Reads the header. Throws Error: Io, Unsupported (a foreign file or a newer version),
  /// Incomplete (cut off inside the header), Corrupt or Limit. Raise `maxExpansion` only for a
  /// file that you trust.
  explicit Reader(const std::string& path, std::uint32_t maxExpansion = defaultMaxExpansion);
  explicit Reader(std::unique_ptr<Input> input, std::uint32_t maxExpansion = defaultMaxExpansion);
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader() override;

  [[nodiscard]] const std::string& name() const override;
  [[nodiscard]] const Header& header() const override;
  [[nodiscard]] const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override;
  [[nodiscard]] const Ending& ending() const override;
  [[nodiscard]] std::optional<std::int64_t> tickCount() override;
  [[nodiscard]] bool canSeek() const override;
  void seek(Tick tick) override;
  [[nodiscard]] std::optional<Tick> keyframeAtOrBefore(Tick tick) override;

  /// The version of the file's format, such as "1.0".
  [[nodiscard]] std::string formatVersion() const;
  /// How many bytes next() has read so far of each kind of content: "commands", "hashes" and so on.
  [[nodiscard]] std::map<std::string, std::uint64_t> bytesByContent() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay
