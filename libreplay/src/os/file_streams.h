#pragma once

// Input and Output over an open file, for the rest of os/.

#include "os/file_calls.h"

namespace replay::os {

class FileInput final : public Input {
 public:
  /// A file that `canSeek` is read from its start, without moving the descriptor's offset.
  FileInput(Descriptor file, std::string name, bool canSeek)
      : file_(std::move(file)), name_(std::move(name)), canSeek_(canSeek) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::size_t read(std::span<std::uint8_t> buffer) override;
  std::optional<std::uint64_t> size() override {
    return canSeek_ ? std::optional<std::uint64_t>(stampOf(file_).size) : std::nullopt;
  }
  void seek(std::uint64_t offset) override { offset_ = offset; }

 private:
  Descriptor file_;
  std::string name_;
  bool canSeek_;
  std::uint64_t offset_ = 0;
};

class FileOutput : public Output {
 public:
  FileOutput(Descriptor file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  void write(Bytes bytes) override;
  /// Throws Error (Io) for a failed write that the system reports only at sync or close.
  void commit() override;

  [[nodiscard]] const Descriptor& descriptor() const { return file_; }

 protected:
  Descriptor file_;
  std::string name_;
};

}  // namespace replay::os
