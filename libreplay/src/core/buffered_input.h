#pragma once

#include <memory>
#include <optional>

#include "core/limits.h"
#include "core/work.h"
#include "replay/io.h"

namespace replay {

/// Lets a parser look ahead in any Input, even a pipe. The bytes that it returns are valid until
/// the next call.
class BufferedInput final : public Input {
 public:
  explicit BufferedInput(std::unique_ptr<Input> input,
                         std::uint32_t maxExpansion = defaultMaxExpansion)
      : input_(std::move(input)), work_(maxExpansion) {}

  [[nodiscard]] const std::string& name() const override { return input_->name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override;
  [[nodiscard]] std::optional<std::uint64_t> size() override { return input_->size(); }
  void seek(std::uint64_t offset) override;

  /// The next `count` bytes; fewer only at the end.
  Bytes peek(std::size_t count) {
    if (end_ - start_ < count) fill(count);
    return {buffer_.data() + start_, std::min(count, end_ - start_)};
  }
  Bytes take(std::size_t count) {
    const Bytes bytes = peek(count);
    start_ += bytes.size();
    return bytes;
  }
  /// The next line with its line feed, if it has one; empty only at the end. Throws Error (Limit).
  std::string_view takeLine(std::size_t longest = limits::lineBytes);

  /// The offset of the next byte.
  [[nodiscard]] std::uint64_t offset() const { return bufferOffset_ + start_; }
  /// The work that this input has caused, and the limit that its bytes so far allow.
  work::Meter& work() {
    work_.noteInput(offset());
    return work_;
  }

 private:
  void fill(std::size_t count);

  std::unique_ptr<Input> input_;
  work::Meter work_;
  Buffer buffer_;
  std::uint64_t bufferOffset_ = 0;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t readAhead_ = 0;
};

}  // namespace replay
