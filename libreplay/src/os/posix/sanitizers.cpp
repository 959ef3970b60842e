#include "os/sanitizers.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "os/own_process.h"
#include "os/paths.h"

namespace replay::os {
namespace {

/// What the dynamic section of a shared library asks for.
struct Dependencies {
  std::vector<std::string> libraries;
  std::string searchPath;
};

template <typename Record>
bool readRecordAt(std::ifstream& file, std::uint64_t offset, Record& record) {
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&record), sizeof record).good();
}

/// A file that is no library has none. The loader then says what is wrong with it.
Dependencies dependenciesOf(const std::string& path) {
  Dependencies found;
  if (!isRegularFile(path)) return found;
  std::ifstream file(path, std::ios::binary);
  ElfW(Ehdr) header{};
  if (!readRecordAt(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return found;
  const auto section = [&](std::size_t index) {
    ElfW(Shdr) result{};
    readRecordAt(file, header.e_shoff + index * sizeof result, result);
    return result;
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const auto dynamic = section(index);
    if (dynamic.sh_type != SHT_DYNAMIC) continue;
    const std::uint64_t strings = section(dynamic.sh_link).sh_offset;
    ElfW(Dyn) entry{};
    for (std::uint64_t at = dynamic.sh_offset;
         readRecordAt(file, at, entry) && entry.d_tag != DT_NULL; at += sizeof entry) {
      if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_RUNPATH && entry.d_tag != DT_RPATH)
        continue;
      file.seekg(static_cast<std::streamoff>(strings + entry.d_un.d_val));
      std::getline(
          file, entry.d_tag == DT_NEEDED ? found.libraries.emplace_back() : found.searchPath, '\0');
    }
  }
  return found;
}

bool isSanitizerRuntime(std::string_view name) {
  return name.starts_with("libasan.") || name.starts_with("libtsan.") ||
         name.starts_with("liblsan.") || name.starts_with("libclang_rt.asan") ||
         name.starts_with("libclang_rt.tsan");
}

}  // namespace

std::vector<std::pair<std::string, std::string>> sanitizerEnvironment(const std::string& library) {
  if (::dlsym(RTLD_DEFAULT, "__sanitizer_set_report_path") != nullptr) return {};
  const Dependencies dependencies = dependenciesOf(library);
  const auto name = std::ranges::find_if(dependencies.libraries, isSanitizerRuntime);
  const std::string preloaded = environmentVariable("LD_PRELOAD").value_or("");
  // If the loader was told and could not find it, another process would fare no better.
  if (name == dependencies.libraries.end() || preloaded.find(*name) != std::string::npos) return {};
  std::string runtime = *name;
  std::istringstream folders(dependencies.searchPath);
  for (std::string folder; runtime == *name && std::getline(folders, folder, ':');) {
    if (!folder.empty() && exists(joinPath(folder, *name))) runtime = joinPath(folder, *name);
  }
  // An abort gives the verdict its stack. The user's own options come later, and so win.
  return {{"LD_PRELOAD", preloaded.empty() ? runtime : runtime + ":" + preloaded},
          {"ASAN_OPTIONS",
           "abort_on_error=1:detect_leaks=0:" + environmentVariable("ASAN_OPTIONS").value_or("")}};
}

}  // namespace replay::os
