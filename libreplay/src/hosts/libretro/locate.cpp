#include <fmt/format.h>
#include <fmt/ranges.h>

#include "hosts/libretro/emulator.h"
#include "hosts/process_model.h"
#include "os/own_process.h"
#include "os/paths.h"
#include "os/shared_library.h"
#include "replay/error.h"

namespace replay::libretro {
namespace {

std::vector<std::string> coreFolders() {
  std::vector<std::string> folders;
  if (auto chosen = os::environmentVariable("LIBRETRO_DIRECTORY")) folders.push_back(*chosen);
#ifdef _WIN32
  folders.emplace_back("C:/RetroArch-Win64/cores");
#else
  folders.insert(folders.end(),
                 {"/usr/local/lib/libretro", "/usr/lib/" LIBRARY_ARCHITECTURE "/libretro",
                  "/usr/lib64/libretro", "/usr/lib/libretro"});
  if (const auto home = os::environmentVariable("HOME")) {
    folders.push_back(os::joinPath(*home, ".config/retroarch/cores"));
  }
#endif
  return folders;
}

}  // namespace

std::string findCore(const std::string& core) {
  if (os::namesSharedLibrary(core)) return core;
  const std::string file = fmt::format("{}_libretro{}", core, os::sharedLibrarySuffix);
  const std::vector<std::string> folders = coreFolders();
  for (const std::string& folder : folders) {
    if (std::string path = os::joinPath(folder, file); os::exists(path)) return path;
  }
  throw Error(ErrorCode::BadInput,
              fmt::format("there is no libretro core \"{}\": {} is in none of {}; install it, or "
                          "give its path",
                          core, file, fmt::join(folders, ", ")));
}

ModelFactory factory(const std::string& core, const std::string& contentPath,
                     const std::string& program, ProcessOptions options) {
  options.name = std::string(prefix) + core;
  options.words = {program, std::string(workerFlag), findCore(core), contentPath};
  options.startsOnce = true;
  return {options.name, [options] { return createProcessModel(options); }};
}

}  // namespace replay::libretro
