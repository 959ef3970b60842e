#include "convert/schema_file.h"

#include <capnp/schema-parser.h>
#include <fmt/format.h>
#include <kj/filesystem.h>
#include <kj/vector.h>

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

/// kj::newDiskFilesystem() would print a warning wherever $PWD is out of date.
kj::Own<const kj::ReadableDirectory> openDirectory(const std::string& path) {
#ifdef _WIN32
  kj::AutoCloseHandle folder(reinterpret_cast<void*>(os::openFolder(path).release()));
#else
  kj::AutoCloseFd folder(os::openFolder(path).release());
#endif
  return kj::newDiskReadableDirectory(std::move(folder));
}

Schema compile(const std::string& path, std::string_view structName,
               std::span<const std::string> importFolders) {
  const std::string file = os::followLinks(path);
  // An import may climb out of the file's folder, so the file is named from the root of its drive.
  const std::string rootPath = os::rootOf(file);
  const auto root = openDirectory(rootPath);
  // An unpacked archive carries the standard imports, such as /capnp/c++.capnp.
  const std::string besideProgram = os::joinPath(os::folderOf(os::ownPath()), "../include");
  std::vector<std::string> searched(importFolders.begin(), importFolders.end());
  searched.insert(searched.end(), {os::folderOf(file), CAPNP_INCLUDE_FOLDER, besideProgram});
  kj::Vector<kj::Own<const kj::ReadableDirectory>> opened;
  std::vector<const kj::ReadableDirectory*> importPath;
  for (const std::string& folder : searched) {
    if (!os::isFolder(folder)) continue;
    importPath.push_back(opened.add(openDirectory(folder)).get());
  }

  const capnp::SchemaParser parser;
  capnp::ParsedSchema scope =
      parser.parseFromDirectory(*root, kj::Path::parse(file.c_str() + rootPath.size()),
                                kj::arrayPtr(importPath.data(), importPath.size()));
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
    throw Error(ErrorCode::BadInput,
                fmt::format("{}: the struct is not named; write FILE.capnp:Struct, json or raw",
                            fileAndStruct));
  }
  const std::string path = fileAndStruct.substr(0, colon);
  static_cast<void>(os::readFile(path));  // readFile's errors are clearer than the compiler's.
  try {
    return compile(path, std::string_view(fileAndStruct).substr(colon + 1), importFolders);
  } catch (const kj::Exception& exception) {
    // The compiler counts lines from 0, and knows the file by its path from the root.
    throw Error(
        ErrorCode::BadInput,
        fmt::format("{}: line {} of {}: {}", path, exception.getLine() + 1,
                    os::fileNameOf(exception.getFile()), exception.getDescription().cStr()));
  } catch (const Error& error) {
    throw error.at(path);
  }
}

}  // namespace replay
