#include "os/own_process.h"

#include <fcntl.h>
#include <io.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "os/file_calls.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/windows/system.h"
// These have to follow <windows.h>.
#include <shellapi.h>
#include <shlwapi.h>

namespace replay::os {
namespace {

HANDLE handleOfStream(std::FILE* stream) { return handleOf(::_get_osfhandle(::_fileno(stream))); }

/// The files that the last part of `word` matches, in order; or else the word itself.
std::vector<std::string> expanded(const std::string& word) {
  WIN32_FIND_DATAW found{};
  const bool isPattern =
      !word.starts_with('-') && fileNameOf(word).find_first_of("*?") != std::string::npos;
  HANDLE search =
      isPattern ? ::FindFirstFileW(widePath(word).c_str(), &found) : INVALID_HANDLE_VALUE;
  if (search == INVALID_HANDLE_VALUE) return {word};
  std::vector<std::string> paths;
  // The search also matches short names, so *.rpl would find GAME~1.RPL for game.rply. The second
  // test would take a semicolon for the start of another pattern.
  std::wstring pattern = wide(fileNameOf(word));
  std::ranges::replace(pattern, L';', L'?');
  do {
    if (found.cFileName[0] != L'.' && ::PathMatchSpecW(found.cFileName, pattern.c_str()))
      paths.push_back(joinPath(folderOf(word), narrow(found.cFileName)));
  } while (::FindNextFileW(search, &found));
  ::FindClose(search);
  std::ranges::sort(paths);
  return paths.empty() ? std::vector{word} : paths;
}

/// The console outlives this program, so its code page is put back.
struct Utf8Console {
  Utf8Console() { ::SetConsoleOutputCP(CP_UTF8); }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console() { ::SetConsoleOutputCP(earlier); }

  UINT earlier = ::GetConsoleOutputCP();
};

}  // namespace

std::vector<std::string> argumentsOf(int argc, const char* const* argv) {
  // main()'s own arguments have lost the letters that the system's code page lacks, so they are
  // read again. Any others were made by the caller.
  const auto same = [](const char* a, const char* b) { return std::strcmp(a, b) == 0; };
  if (__argv == nullptr || !std::equal(argv, argv + argc, __argv, __argv + __argc, same)) {
    return {argv, argv + argc};
  }
  int count = 0;
  const std::unique_ptr<wchar_t*, decltype(&::LocalFree)> given(
      ::CommandLineToArgvW(::GetCommandLineW(), &count), ::LocalFree);
  std::vector<std::string> words;
  for (const wchar_t* word : std::span(given.get(), count)) {
    std::ranges::move(expanded(narrow(word)), std::back_inserter(words));
  }
  return words;
}

std::string ownPath() {
  return narrow(filledText(
      [](wchar_t* text, DWORD size) { return ::GetModuleFileNameW(nullptr, text, size); }));
}

std::optional<std::string> environmentVariable(const std::string& name) {
  const std::wstring value = filledText([&](wchar_t* text, DWORD size) {
    return ::GetEnvironmentVariableW(wide(name).c_str(), text, size);
  });
  return value.empty() ? std::nullopt : std::optional(narrow(value));
}

// This call changes both the C library's copy of the environment and the system's.
void setEnvironmentVariable(const std::string& name, const std::string& value) {
  ::_wputenv_s(wide(name).c_str(), wide(value).c_str());
}

std::optional<std::string> takeRole() {
  std::optional<std::string> role = environmentVariable(roleVariable);
  if (role) setEnvironmentVariable(roleVariable, "");
  return role;
}

void prepareStandardStreams() {
  for (std::FILE* stream : {stdin, stdout, stderr}) ::_setmode(::_fileno(stream), _O_BINARY);
  // A worker shares its parent's console, and may be killed before it could put anything back.
  if (environmentVariable(roleVariable)) return;
  for (std::FILE* stream : {stdout, stderr}) {
    DWORD mode = 0;
    if (!::GetConsoleMode(handleOfStream(stream), &mode)) continue;
    ::SetConsoleMode(handleOfStream(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    static const Utf8Console console;
  }
}

void divertStandardStreams() {
  // A game may have a C library of its own, which goes on using these handles. They must not be
  // closed, or their numbers would go to other files.
  for (std::FILE* stream : {stdin, stdout}) {
    ::SetHandleInformation(handleOfStream(stream), HANDLE_FLAG_PROTECT_FROM_CLOSE,
                           HANDLE_FLAG_PROTECT_FROM_CLOSE);
  }
  const int null = ::_open_osfhandle(openNullDevice().release(), _O_BINARY);
  ::_dup2(null, ::_fileno(stdin));
  ::_close(null);
  ::_dup2(::_fileno(stderr), ::_fileno(stdout));
  ::SetStdHandle(STD_INPUT_HANDLE, handleOfStream(stdin));
  ::SetStdHandle(STD_OUTPUT_HANDLE, handleOfStream(stdout));
}

// _isatty() would also say yes for NUL.
bool isTerminal(std::FILE* stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handleOfStream(stream), &mode);
}

void keepNewFilesAsPrivateAs(const std::string& /*input*/, const std::string& /*folder*/) {}

void makeAsPrivateAs(const std::string& /*input*/, const std::string& /*path*/) {}

}  // namespace replay::os
