// In a `console` block, each line that starts with "$ " is run, all of a page's in one folder. It
// must exit 0 unless it ends in "# exits N", and print the lines that follow it, in which
// "…" stands for any text.

#include <gmock/gmock.h>

#include <sstream>

#include "os/file.h"
#include "os/paths.h"
#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

std::vector<std::string> pages() {
  std::vector<std::string> found = {"README.md"};
  for (const std::string folder : {"docs", "formats", "sample_replays"}) {
    for (const std::string& name : os::filesBelow(sourcePath(folder))) {
      if (name.ends_with(".md")) found.push_back(os::joinPath(folder, name));
    }
  }
  return found;
}

/// The lines of the blocks in that language.
std::vector<std::string> fenced(const std::string& page, const std::string& language) {
  std::istringstream text(os::readFile(sourcePath(page)));
  std::vector<std::string> lines;
  bool inside = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) {
      inside = line == "```" + language;
    } else if (inside) {
      lines.push_back(line);
    }
  }
  return lines;
}

std::vector<std::string> pagesWithCommands() {
  std::vector<std::string> found = pages();
  std::erase_if(found, [](const std::string& page) {
    // A tutorial needs its files and the installed package, so tests/package/tutorial.sh runs it.
    return page.starts_with("docs/tutorial-") || fenced(page, "console").empty();
  });
  return found;
}

std::vector<std::string> partsBetweenEllipses(std::string line) {
  constexpr std::string_view ellipsis = "…";
  std::vector<std::string> parts;
  for (std::size_t at = 0; (at = line.find(ellipsis)) != std::string::npos;) {
    parts.push_back(line.substr(0, at));
    line.erase(0, at + ellipsis.size());
  }
  parts.push_back(line);
  return parts;
}

class Page : public ::testing::TestWithParam<std::string> {};

TEST_P(Page, CommandsDoWhatItSays) {
  const TempFolder folder;
  Ran ran;
  for (const std::string& line : fenced(GetParam(), "console")) {
    if (!line.starts_with("$ ")) {
      for (const std::string& part : partsBetweenEllipses(line))
        EXPECT_THAT(ran.out + ran.err, HasSubstr(part));
      continue;
    }
    ran = shell(folder, line.substr(2));
    const int status = line.find("# exits ") == std::string::npos ? 0 : line.back() - '0';
    ASSERT_EQ(ran.status, status) << line << '\n' << ran.out << ran.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, ::testing::ValuesIn(pagesWithCommands()));

TEST(Manual, LinksLeadToFiles) {
  for (const std::string& page : pages()) {
    const std::string text = os::readFile(sourcePath(page));
    for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos;) {
      at += 2;
      const std::string target = text.substr(at, text.find_first_of(")#", at) - at);
      if (target.starts_with("http")) continue;
      EXPECT_TRUE(os::exists(os::joinPath(os::folderOf(sourcePath(page)), target)))
          << page << " links to " << target;
    }
  }
}

TEST(Manual, TheReadmeQuotesTheExampleThatIsCompiled) {
  std::string quoted;
  for (const std::string& line : fenced("README.md", "cpp")) quoted += "  " + line + "\n";
  ASSERT_FALSE(quoted.empty());
  EXPECT_THAT(os::readFile(sourcePath("tools/examples/own_loop/main.cpp")), HasSubstr(quoted));
}

}  // namespace
}  // namespace replay::test
