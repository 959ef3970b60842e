#include "os/file.h"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "os/file_streams.h"

namespace replay::os {
namespace {

bool meansLackOfSpace(int error) {
#ifdef EDQUOT
  if (error == EDQUOT) return true;
#endif
  return error == ENOSPC || error == EFBIG;
}

Message remedyFor(int error) {
  if (meansLackOfSpace(error)) return "free some space, or write to another disk";
  switch (error) {
    case EEXIST:
      return "choose another name, or " + Message(Remedy::Overwrite) + " to replace it";
    case EACCES:
    case EPERM:
    case EROFS:
      return "check the permissions";
    case EBUSY:
      return "close the program that is using it";
    case EISDIR:
      return "name a file";
    case ENOENT:
    case ENOTDIR:
      return "check the path";
    default:
      return "check the device and try again";
  }
}

std::unique_ptr<Input> inputOf(Descriptor file, const std::string& name) {
  const bool canSeek = isRegularFile(file) && isAtStart(file);
  return std::make_unique<FileInput>(std::move(file), name, canSeek);
}

/// Nothing in a scratch file has to reach the disk.
class ScratchOutput final : public FileOutput {
 public:
  using FileOutput::FileOutput;
  void commit() override {}
};

std::string readToEnd(Input& input) {
  std::string text;
  Buffer piece(std::size_t{1} << 16);
  while (const std::size_t count = input.read(piece)) text += asText(Bytes(piece).first(count));
  return text;
}

}  // namespace

void fail(const std::string& name, std::string_view action, std::error_code cause) {
  const std::error_condition known = cause.default_error_condition();
  const int number = known.category() == std::generic_category() ? known.value() : 0;
  const Error error(ErrorCode::Io, name,
                    fmt::format("cannot {}: {}; ", action, known.message()) + remedyFor(number));
  meansLackOfSpace(number) ? throw LackOfSpace(error) : throw Error(error);
}

void failWithErrno(const std::string& name, std::string_view action) {
  fail(name, action, {errno, std::generic_category()});
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

std::unique_ptr<Input> openInput(const std::string& path) {
  return inputOf(openOrFail(path, Access::Read, "open it"), path);
}

std::unique_ptr<Input> standardInput() {
  return inputOf(duplicate(StandardStream::Input), "standard input");
}

std::string readFile(const std::string& path) { return readToEnd(*openInput(path)); }

std::string readFileOrStandardInput(const std::string& path) {
  return path == "-" ? readToEnd(*standardInput()) : readFile(path);
}

std::unique_ptr<Output> standardOutput() {
  return std::make_unique<FileOutput>(duplicate(StandardStream::Output), "standard output");
}

ScratchFile::ScratchFile(const std::string& name) {
  std::string path;
  Descriptor file = createScratch(path);
  input = inputOf(duplicate(file, name), name);
  output = std::make_unique<ScratchOutput>(std::move(file), name);
}

SharedFile::SharedFile() : file_(createScratch(path_)) {}

std::unique_ptr<Output> SharedFile::write(const std::string& path) {
  return std::make_unique<ScratchOutput>(openOrFail(path, Access::EmptyAndWrite, "write it"),
                                         "a temporary file");
}

std::unique_ptr<Input> SharedFile::read(const std::string& path, const std::string& name) {
  return inputOf(openOrFail(path, Access::Read, "open it"), name);
}

void copyBytes(Input& input, Output& output) {
  Buffer piece(std::size_t{1} << 16);
  while (const std::size_t count = input.read(piece)) output.write(Bytes(piece).first(count));
}

}  // namespace replay::os
