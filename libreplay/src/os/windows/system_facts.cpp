#include "os/system_facts.h"

#include <fmt/format.h>

#include "os/windows/system.h"

namespace replay::os {
namespace {

std::string imageIdOf(const void* code) {
  constexpr DWORD byAddress =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  HMODULE module = ::GetModuleHandleW(nullptr);
  if (code != nullptr && ::GetModuleHandleExW(byAddress, static_cast<LPCWSTR>(code), &module) == 0)
    return "";
  const auto* start = reinterpret_cast<const char*>(module);
  const auto* image = reinterpret_cast<const IMAGE_NT_HEADERS*>(
      start + reinterpret_cast<const IMAGE_DOS_HEADER*>(start)->e_lfanew);
  return fmt::format("{:08X}{:x}", image->FileHeader.TimeDateStamp,
                     image->OptionalHeader.SizeOfImage);
}

/// GetVersionEx would give the release that the program's manifest asks for.
std::string releaseOfWindows() {
  const auto getVersion = reinterpret_cast<LONG(WINAPI*)(OSVERSIONINFOW*)>(
      reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), "RtlGetVersion")));
  OSVERSIONINFOW version{};
  version.dwOSVersionInfoSize = sizeof version;
  if (getVersion == nullptr || getVersion(&version) != 0) return "";
  return fmt::format("{}.{}.{}", version.dwMajorVersion, version.dwMinorVersion,
                     version.dwBuildNumber);
}

}  // namespace

SystemFacts systemFacts(const void* code) {
  SystemFacts facts;
  facts.buildId = imageIdOf(code);
  facts.name = "Windows";
  facts.release = releaseOfWindows();
#if defined(__x86_64__)
  facts.architecture = "x86_64";
#elif defined(__aarch64__)
  facts.architecture = "aarch64";
#endif
  addX86Facts(facts);
  return facts;
}

}  // namespace replay::os
