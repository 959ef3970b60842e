#include "abi/trace_marks.h"

#ifdef REPLAY_TRACES_NATIVE_CODE

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "os/own_process.h"
#include "trace/process_map.h"

namespace replay {
namespace {

bool isSystemLibrary(const std::string& fileName) {
  constexpr auto names = std::to_array<std::string_view>(
      {"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libatomic", "libgcc_s",
       "libstdc++", "libc++", "libc++abi", "libunwind", "libgomp", "linux"});
  return std::ranges::count(names, fileName.substr(0, fileName.find_first_of(".-"))) > 0;
}

int addModule(dl_phdr_info* info, std::size_t /*size*/, void* modules) {
  ProcessMap::Module module{.start = ~std::uintptr_t{0}, .bias = info->dlpi_addr};
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    module.start = std::min(module.start, module.bias + segment.p_vaddr);
    module.end = std::max(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
    if ((segment.p_flags & PF_X) == 0) continue;
    if (module.codeEnd == 0) module.codeStart = module.bias + segment.p_vaddr;
    module.codeEnd = module.bias + segment.p_vaddr + segment.p_memsz;
  }
  const std::filesystem::path name = info->dlpi_name;
  std::error_code ignored;
  module.path = name.empty() ? os::ownPath()
                             : std::filesystem::absolute(name, ignored).lexically_normal().string();
  if (isSystemLibrary(name.filename())) module.kind = ProcessMap::Module::Kind::Library;
  if (module.start == ::getauxval(AT_BASE)) module.kind = ProcessMap::Module::Kind::Loader;
  static_cast<std::vector<ProcessMap::Module>*>(modules)->push_back(std::move(module));
  return 0;
}

}  // namespace

ProcessMap mapThisProcess() {
  ProcessMap map;
  ::dl_iterate_phdr(addModule, &map.modules);
  constexpr auto allocators =
      std::to_array<std::pair<const char*, unsigned>>({{"malloc", 1},
                                                       {"calloc", 3},
                                                       {"realloc", 2},
                                                       {"aligned_alloc", 2},
                                                       {"memalign", 2},
                                                       {"posix_memalign", 0},
                                                       {"free", 0}});
  for (const auto& [name, sizeArguments] : allocators) {
    // The first may be a replacement, or only the program's stub for the second.
    for (void* scope : {RTLD_DEFAULT, RTLD_NEXT})
      map.allocators.push_back(
          {reinterpret_cast<std::uintptr_t>(::dlsym(scope, name)), sizeArguments});
  }
  return map;
}

}  // namespace replay

#endif
