#pragma once

#include <memory>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "replay/error.h"
#include "replay/io.h"

namespace replay::os {

/// Throws Error (Io): "`name`: cannot `action`", with the cause and a remedy.
[[noreturn]] void fail(const std::string& name, std::string_view action, std::error_code cause);
/// The same, for the cause in errno.
[[noreturn]] void failWithErrno(const std::string& name, std::string_view action);
/// What fail() throws for a full disk or quota.
struct LackOfSpace : Error {
  explicit LackOfSpace(const Error& error) : Error(error) {}
};

#ifdef _WIN32
using DescriptorNumber = std::intptr_t;
#else
using DescriptorNumber = int;
#endif

/// Owns a file descriptor or, on Windows, a handle.
class Descriptor {
 public:
  explicit Descriptor(DescriptorNumber number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] bool isOpen() const { return number_ >= 0; }
  [[nodiscard]] DescriptorNumber number() const { return number_; }
  /// Gives up ownership: the caller has to close it.
  [[nodiscard]] DescriptorNumber release() { return std::exchange(number_, -1); }

 private:
  DescriptorNumber number_;
};

std::unique_ptr<Input> openInput(const std::string& path);
std::unique_ptr<Input> standardInput();
std::string readFile(const std::string& path);
/// All of a file, or of standard input for `-`.
std::string readFileOrStandardInput(const std::string& path);

/// Tells one version of a file from another. All zeros stands for no file.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t modifiedNanoseconds = 0;
  std::int64_t statusChangedNanoseconds = 0;

  [[nodiscard]] bool isSameFileAs(const FileStamp& other) const {
    return device == other.device && inode == other.inode;
  }
  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};
FileStamp stampOf(const std::string& path);
FileStamp stampOf(const Descriptor& file);

/// Writes a temporary file beside `path`. commit() syncs it and renames it; without a commit it is
/// removed. If it replaces a file, it takes that file's mode and, where allowed, its owner.
std::unique_ptr<Output> createAtomically(const std::string& path, bool overwrite);
/// Writes a whole file through createAtomically().
void writeFile(const std::string& path, std::string_view content, bool overwrite = true);
/// Like createAtomically(), for rewriting a file that has been read. Take `stamp` before reading.
/// This function and commit() throw Error (Io) if the file has changed since, or if its owner
/// cannot be kept.
std::unique_ptr<Output> replaceIfUnchanged(const std::string& path, const FileStamp& stamp);
/// Writes straight into `path`, so that what is written survives a crash. See LiveFile.
std::unique_ptr<Output> createInPlace(const std::string& path, bool overwrite);
std::unique_ptr<Output> standardOutput();

/// A file with no name. It disappears when both `output` and `input` are closed.
struct ScratchFile {
  /// `name` is used only in error messages.
  explicit ScratchFile(const std::string& name);

  std::unique_ptr<Output> output;
  std::unique_ptr<Input> input;
};

/// A scratch file that worker processes can open too, for as long as this object lives.
class SharedFile {
 public:
  SharedFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  /// These take the path(), in any process. write() empties the file first.
  static std::unique_ptr<Output> write(const std::string& path);
  static std::unique_ptr<Input> read(const std::string& path, const std::string& name);

 private:
  std::string path_;
  Descriptor file_;
};

/// Copies the rest of `input` to `output`.
void copyBytes(Input& input, Output& output);

}  // namespace replay::os
