#include "os/windows/system.h"

#include <fmt/format.h>

#include <algorithm>

namespace replay::os {
namespace {

/// The C++ library's own category turns many errors into one of errno's, or into none, and gives
/// its texts in the system's code page.
class WindowsErrors final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "windows"; }
  [[nodiscard]] std::string message(int number) const override {
    constexpr DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    std::wstring text(1024, L'\0');
    text.resize(::FormatMessageW(flags, nullptr, number, 0, text.data(),
                                 static_cast<DWORD>(text.size()), nullptr));
    text.erase(text.find_last_not_of(L". ") + 1);
    return fmt::format("{} (Windows error {})", text.empty() ? "it failed" : narrow(text),
                       static_cast<DWORD>(number));
  }
};

}  // namespace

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
    case ERROR_ACCESS_DENIED:
      return make_error_code(std::errc::permission_denied);
    case ERROR_WRITE_PROTECT:
      return make_error_code(std::errc::read_only_file_system);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return make_error_code(std::errc::file_exists);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case 1295:  // ERROR_DISK_QUOTA_EXCEEDED, which MinGW-w64 lacks.
      return make_error_code(std::errc::no_space_on_device);
    case ERROR_FILE_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_INVALID_NAME:
    case ERROR_PATH_NOT_FOUND:
      return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
      return make_error_code(std::errc::broken_pipe);
    default:
      static const WindowsErrors category;
      return {static_cast<int>(number), category};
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
