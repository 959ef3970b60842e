#include "convert/schema_file.h"

#include <capnp/schema-parser.h>
#include <fmt/format.h>

#include "core/text.h"
#include "os/file.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "replay/capnp.h"
#include "replay/error.h"

namespace replay {
namespace {

capnp::ParsedSchema nestedIn(const capnp::ParsedSchema& scope, const std::string& name) {
  std::vector<std::string_view> choices;
  for (const auto node : scope.getProto().getNestedNodes()) {
    if (node.getName() == name) return scope.getNested(name);
    choices.emplace_back(node.getName().cStr());
  }
  throw Error(ErrorCode::BadInput,
              fmt::format("it has no struct \"{}\"; {}", name, suggestName(name, choices)));
}

/// Reads a schema and its imports through our own calls. Cap'n Proto's fail on those of Windows'
/// file systems that cannot compress.
class SourceFile final : public capnp::SchemaFile {
 public:
  SourceFile(const std::string& path, std::span<const std::string> importFolders)
      : path_(os::followLinks(path)), folder_(os::folderOf(path)), importFolders_(importFolders) {}

  [[nodiscard]] kj::StringPtr getDisplayName() const override { return path_.c_str(); }
  [[nodiscard]] kj::Array<const char> readContent() const override {
    const std::string text = os::readFile(path_);
    return kj::heapArray(text.data(), text.size());
  }

  [[nodiscard]] kj::Maybe<kj::Own<SchemaFile>> import(kj::StringPtr name) const override {
    const bool isSearched = name.startsWith("/");
    for (const std::string& folder : isSearched ? importFolders_ : std::span(&folder_, 1)) {
      const std::string path = os::joinPath(folder, name.cStr() + (isSearched ? 1 : 0));
      if (os::isRegularFile(path))
        return kj::Own<SchemaFile>(kj::heap<SourceFile>(path, importFolders_));
    }
    lacksImportFolder_ = isSearched;
    return nullptr;
  }

  bool operator==(const SchemaFile& other) const override {
    return getDisplayName() == other.getDisplayName();
  }
  bool operator!=(const SchemaFile& other) const override { return !(*this == other); }
  [[nodiscard]] std::size_t hashCode() const override { return std::hash<std::string>()(path_); }

  void reportError(SourcePos start, SourcePos /*end*/, kj::StringPtr message) const override {
    const Message cause =
        fmt::format("line {} of {}: {}", start.line + 1, os::fileNameOf(path_), message.cStr());
    throw Error(ErrorCode::BadInput,
                lacksImportFolder_ ? cause + "; " + Remedy::AddImportFolder : cause);
  }

 private:
  std::string path_;
  std::string folder_;
  std::span<const std::string> importFolders_;
  mutable bool lacksImportFolder_ = false;  // The compiler reports a failed import next.
};

Schema compile(const std::string& path, std::string_view structName,
               std::span<const std::string> importFolders) {
  const std::string file = os::followLinks(path);
  // An unpacked archive and a wheel carry the standard imports, such as /capnp/c++.capnp.
  const std::string top = os::joinPath(os::folderOf(os::ownPath()), "..");
  std::vector<std::string> searched(importFolders.begin(), importFolders.end());
  searched.insert(searched.end(), {os::folderOf(file), CAPNP_INCLUDE_FOLDER, top + "/include",
                                   top + "/share/replay"});

  const capnp::SchemaParser parser;
  capnp::ParsedSchema scope = parser.parseFile(kj::heap<SourceFile>(file, searched));
  for (std::size_t start = 0; start <= structName.size();) {
    const std::size_t end = std::min(structName.find('.', start), structName.size());
    scope = nestedIn(scope, std::string(structName.substr(start, end - start)));
    start = end + 1;
  }
  if (!scope.getProto().isStruct()) {
    throw Error(ErrorCode::BadInput, fmt::format("{} is not a struct; name one", structName));
  }
  return schemaOf(scope.asStruct());
}

}  // namespace

Schema loadSchema(const std::string& fileAndStruct, std::span<const std::string> importFolders) {
  if (fileAndStruct == "json") return Schema::json();
  if (fileAndStruct == "raw") return {};
  const std::size_t colon = fileAndStruct.rfind(':');
  if (colon == std::string::npos) {
    throw Error(ErrorCode::BadInput, fileAndStruct,
                "the struct is not named; write FILE.capnp:Struct, json or raw");
  }
  const std::string path = fileAndStruct.substr(0, colon);
  static_cast<void>(os::readFile(path));  // readFile's errors are clearer than the compiler's.
  try {
    return compile(path, std::string_view(fileAndStruct).substr(colon + 1), importFolders);
  } catch (const kj::Exception& exception) {
    throw Error(ErrorCode::BadInput, path, exception.getDescription().cStr());
  } catch (const Error& error) {
    throw error.in(path);
  }
}

}  // namespace replay
