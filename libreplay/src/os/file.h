#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "replay/io.h"

namespace replay::os {

/// Throws Error (Io): "`name`: cannot `action`", with the cause in errno and a remedy.
[[noreturn]] void failWithErrno(const std::string& name, std::string_view action);

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  /// The caller now has to close it.
  [[nodiscard]] int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

Descriptor openFolder(const std::string& path);
std::unique_ptr<Input> openInput(const std::string& path);
std::unique_ptr<Input> standardInput();
std::string readFile(const std::string& path);

/// Writes a temporary file beside `path`, which commit() renames; otherwise it is removed.
std::unique_ptr<Output> createAtomically(const std::string& path, bool overwrite);
/// Writes `path` itself, so that what is written outlives a crash.
std::unique_ptr<Output> createInPlace(const std::string& path, bool overwrite);
std::unique_ptr<Output> standardOutput();

/// A file with no name, which vanishes with the last of its users.
struct ScratchFile {
  /// `name` is what messages call it.
  explicit ScratchFile(const std::string& name);

  std::unique_ptr<Output> output;
  std::unique_ptr<Input> input;
};

/// Copies all that `input` has left.
void copyBytes(Input& input, Output& output);

}  // namespace replay::os
