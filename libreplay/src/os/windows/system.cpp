#include "os/windows/system.h"

#include <algorithm>

namespace replay::os {

std::wstring wide(std::string_view utf8) {
  const auto size = static_cast<int>(utf8.size());
  std::wstring text(utf8.size(), L'\0');
  text.resize(::MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, text.data(), size));
  return text;
}

std::string narrow(std::wstring_view utf16) {
  const auto size = static_cast<int>(utf16.size());
  std::string text(3 * utf16.size(), '\0');
  text.resize(::WideCharToMultiByte(CP_UTF8, 0, utf16.data(), size, text.data(), 3 * size, nullptr,
                                    nullptr));
  return text;
}

std::wstring widePath(const std::string& path) {
  std::wstring text = wide(path);
  std::ranges::replace(text, L'/', L'\\');
  return text;
}

std::error_code lastError() {
  switch (const DWORD number = ::GetLastError()) {
    // The C++ library would call these a lack of permission, which no permission would mend.
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
      return make_error_code(std::errc::device_or_resource_busy);
    case ERROR_HANDLE_DISK_FULL:
    case 1295:  // ERROR_DISK_QUOTA_EXCEEDED, which MinGW-w64 lacks.
      return make_error_code(std::errc::no_space_on_device);
    case ERROR_INVALID_NAME:
    case ERROR_PATH_NOT_FOUND:
      return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
      return make_error_code(std::errc::broken_pipe);
    default:
      return {static_cast<int>(number), std::system_category()};
  }
}

void failWithLastError(const std::string& name, std::string_view action) {
  fail(name, action, lastError());
}

Descriptor openShared(const std::string& path, DWORD access, DWORD disposition, DWORD flags) {
  constexpr DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return own(
      ::CreateFileW(widePath(path).c_str(), access, sharing, nullptr, disposition, flags, nullptr));
}

std::string quotedArgument(std::string_view word) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    // Backslashes are special only in front of a quote.
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\') + '"';
}

}  // namespace replay::os
