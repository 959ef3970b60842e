#include "support/shell.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "os/paths.h"

namespace replay::test {
namespace {

[[noreturn]] void skipTest() {
  [] { GTEST_SKIP() << "it needs bash"; }();
  // GoogleTest ends a test that throws this, and adds no failure.
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

}  // namespace

Ran shell(const TempFolder& folder, const std::string& command) {
  constexpr std::string_view strict = "set -e; ";
  const std::string call = command.substr(command.starts_with(strict) ? strict.size() : 0);
  if (!call.starts_with("replay ") || call.find_first_of("'$;&|<>\n") != std::string::npos)
    skipTest();
  const TempFolder own;
  const int status =
      std::system(fmt::format(R"(cd /d "{}" && "{}/replay.exe" {} <NUL >"{}" 2>"{}")",
                              folder.path(), os::followLinks(os::folderOf(REPLAY_PROGRAM)),
                              call.substr(7), own / "out", own / "err")
                      .c_str());
  return {status, own.read("out"), own.read("err")};
}

}  // namespace replay::test
