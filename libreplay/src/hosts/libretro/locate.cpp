#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "hosts/libretro/emulator.h"
#include "hosts/process_model.h"
#include "os/paths.h"
#include "replay/error.h"

namespace replay::libretro {
namespace {

std::vector<std::string> coreFolders() {
  std::vector<std::string> folders;
  if (const char* chosen = std::getenv("LIBRETRO_DIRECTORY")) folders.emplace_back(chosen);
  folders.insert(folders.end(),
                 {"/usr/local/lib/libretro", "/usr/lib/" LIBRARY_ARCHITECTURE "/libretro",
                  "/usr/lib64/libretro", "/usr/lib/libretro"});
  if (const char* home = std::getenv("HOME")) {
    folders.push_back(os::joinPath(home, ".config/retroarch/cores"));
  }
  return folders;
}

}  // namespace

std::string findCore(const std::string& core) {
  if (core.find('/') != std::string::npos || core.ends_with(".so")) return core;
  const std::string file = core + "_libretro.so";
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
                     const std::string& program, std::chrono::milliseconds timeout,
                     const std::function<bool()>& shouldStop) {
  const ProcessOptions options{
      .name = std::string(prefix) + core,
      .words = {program, std::string(workerFlag), findCore(core), contentPath},
      .timeout = timeout,
      .startsOnce = true,
      .shouldStop = shouldStop};
  return {options.name, [options] { return createProcessModel(options); }};
}

}  // namespace replay::libretro
