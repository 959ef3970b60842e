#pragma once

// Input and Output over an open file, for the rest of os/.

#include <sys/types.h>

#include "os/file.h"

namespace replay::os {

/// The permissions of a new file, before the umask.
constexpr mode_t defaultFileMode = 0666;

/// Throws Error (Io), saying that `action` failed.
Descriptor openOrFail(const std::string& path, int flags, std::string_view action);
/// Throws Error (Io), naming the file as `name`.
Descriptor duplicate(const Descriptor& file, const std::string& name);
/// Returns a path under /proc that leads to the open file, even after it is moved.
std::string linkTo(const Descriptor& file);
bool isRegularFile(const Descriptor& file);
/// Whether a file has lost its last name, so that it vanishes when it is closed.
bool wasDeleted(const Descriptor& file);

class FileInput final : public Input {
 public:
  /// A file that `canSeek` is read from its start, without moving the descriptor's offset.
  FileInput(Descriptor file, std::string name, bool canSeek)
      : file_(std::move(file)), name_(std::move(name)), canSeek_(canSeek) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  std::size_t read(std::span<std::uint8_t> buffer) override;
  std::optional<std::uint64_t> size() override;
  void seek(std::uint64_t offset) override { offset_ = static_cast<off_t>(offset); }

 private:
  Descriptor file_;
  std::string name_;
  bool canSeek_;
  off_t offset_ = 0;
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
