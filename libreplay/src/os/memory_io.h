#pragma once

#include <algorithm>

#include "replay/io.h"

namespace replay {

/// Reads bytes that it borrows.
class MemoryInput final : public Input {
 public:
  explicit MemoryInput(Bytes bytes, std::string name = "memory")
      : bytes_(bytes), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    const std::size_t count = std::min(buffer.size(), bytes_.size() - offset_);
    std::copy_n(bytes_.data() + offset_, count, buffer.data());
    offset_ += count;
    return count;
  }
  [[nodiscard]] std::optional<std::uint64_t> size() override { return bytes_.size(); }
  void seek(std::uint64_t offset) override {
    offset_ = std::min<std::uint64_t>(offset, bytes_.size());
  }

 private:
  Bytes bytes_;
  std::string name_;
  std::size_t offset_ = 0;
};

/// Appends to a buffer that it borrows.
class MemoryOutput final : public Output {
 public:
  explicit MemoryOutput(Buffer& buffer) : buffer_(buffer) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  void write(Bytes bytes) override { buffer_.insert(buffer_.end(), bytes.begin(), bytes.end()); }

 private:
  Buffer& buffer_;
  std::string name_ = "memory";
};

}  // namespace replay
