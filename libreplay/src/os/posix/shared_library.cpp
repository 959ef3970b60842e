#include "os/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "os/file.h"
#include "os/paths.h"
#include "replay/error.h"

namespace replay::os {

SharedLibrary::SharedLibrary(const std::string& path) {
  static_cast<void>(openInput(path));  // Its errors are clearer than the loader's.
  const std::string absolute = followLinks(path);
  void* handle = ::dlopen(absolute.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    std::string_view cause = ::dlerror();
    if (cause.starts_with(absolute + ": ")) cause.remove_prefix(absolute.size() + 2);
    const auto mentions = [&](std::string_view part) { return cause.find(part) != cause.npos; };
    // Clang leaves a sanitizer's runtime out of a library, and keeps it where no loader looks.
    const std::string_view remedy =
        mentions("symbol: __asan_") || mentions("symbol: __tsan_") || mentions("libclang_rt.")
            ? "link it with its sanitizer's runtime: for Clang, add -shared-libsan "
              "-Wl,-rpath,$(clang -print-runtime-dir)"
            : "check that it is a shared library for this machine, linked with all that it uses";
    throw Error(ErrorCode::Io, path, fmt::format("cannot load it: {}; {}", cause, remedy));
  }
  handle_ = {handle, ::dlclose};
}

std::optional<SharedLibrary> SharedLibrary::installed(const std::string& name) {
  void* handle = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) return std::nullopt;
  SharedLibrary library;
  library.handle_ = {handle, ::dlclose};
  return library;
}

bool SharedLibrary::isLoaded(const std::string& path) {
  void* handle = ::dlopen(followLinks(path).c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) ::dlclose(handle);
  return handle != nullptr;
}

void* SharedLibrary::address(const char* name) const { return ::dlsym(handle_.get(), name); }

}  // namespace replay::os
