#pragma once

// The Windows headers, and what every file in this folder needs beside them.

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/file.h"

namespace replay::os {

// NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number, and is never followed.
inline HANDLE handleOf(DescriptorNumber number) { return reinterpret_cast<HANDLE>(number); }
inline HANDLE handleOf(const Descriptor& descriptor) { return handleOf(descriptor.number()); }
/// Some calls fail with null, and others with INVALID_HANDLE_VALUE. Neither is open.
inline Descriptor own(HANDLE handle) {
  return Descriptor(handle == nullptr ? -1 : reinterpret_cast<DescriptorNumber>(handle));
}

std::wstring wide(std::string_view utf8);
std::string narrow(std::wstring_view utf16);
/// The same as wide(), with backslashes.
std::wstring widePath(const std::string& path);

std::error_code lastError();
/// See fail().
[[noreturn]] void failWithLastError(const std::string& name, std::string_view action);

/// Opens a file so that others can still read, write, rename and delete it, as on other systems.
Descriptor openShared(const std::string& path, DWORD access, DWORD disposition = OPEN_EXISTING,
                      DWORD flags = 0);

/// Calls a function that fills a buffer, or returns the size that it needs. Empty if it fails.
template <typename Fill>
std::wstring filledText(Fill fill) {
  std::wstring text(MAX_PATH, L'\0');
  for (;;) {
    const DWORD size = fill(text.data(), static_cast<DWORD>(text.size()));
    if (size < text.size()) return text.substr(0, size);
    text.resize(std::size_t{2} * size);
  }
}

/// The status with which a worker ends when its game calls abort(): STATUS_FATAL_APP_EXIT.
constexpr DWORD abortStatus = 0x40000015;

/// Quotes `word` so that a program's C library reads it back as one argument.
std::string quotedArgument(std::string_view word);

/// cmd.exe takes the slash in ./game for the start of an option. This turns the slashes in the name
/// of each program in `command`, and leaves the arguments as they are.
std::string withNativeProgramNames(std::string command);

}  // namespace replay::os
