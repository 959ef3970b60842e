#include "os/shared_library.h"

#include <fmt/format.h>

#include "os/windows/system.h"

namespace replay::os {
namespace {

std::string_view causeOf(DWORD error) {
  switch (error) {
    case ERROR_MOD_NOT_FOUND:
      return "a DLL that it needs is missing";
    case ERROR_PROC_NOT_FOUND:
      return "a DLL that it needs lacks one of its functions";
    case ERROR_DLL_INIT_FAILED:
      return "it failed while it was being loaded";
    default:
      return "it is not a 64-bit Windows DLL";
  }
}

/// Windows would add ".dll" to a name that has no extension, unless it ends with a dot.
std::wstring exactName(const std::string& path) {
  return widePath(followLinks(path)) + (extensionOf(path).empty() ? L"." : L"");
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& path) {
  static_cast<void>(openInput(path));  // Its errors are clearer than the loader's.
  // Without this, a failure would open a dialogue box and wait.
  DWORD earlierMode = 0;
  ::SetThreadErrorMode(SEM_FAILCRITICALERRORS, &earlierMode);
  // The flag makes Windows look beside the library for the DLLs that it needs.
  HMODULE module =
      ::LoadLibraryExW(exactName(path).c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  const DWORD error = ::GetLastError();
  ::SetThreadErrorMode(earlierMode, nullptr);
  if (module == nullptr) {
    throw Error(ErrorCode::Io, path,
                fmt::format("cannot load it: {} (error {}); build it for this machine, and put "
                            "the DLLs that it uses beside it",
                            causeOf(error), error));
  }
  handle_ = {module, ::FreeLibrary};
}

bool SharedLibrary::isLoaded(const std::string& path) {
  return ::GetModuleHandleW(exactName(path).c_str()) != nullptr;
}

void* SharedLibrary::address(const char* name) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_.get()), name));
}

}  // namespace replay::os
