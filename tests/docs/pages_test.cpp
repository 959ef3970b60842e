// In a `console` block, each line that starts with "$ " is run, all of a page's in one folder. It
// must exit 0 unless it ends in "# exits N", and print the lines that follow it, in which
// "…" stands for any text.

#include <gmock/gmock.h>

#include <cctype>
#include <set>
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

/// The names by which links reach a page's headings. A repeated one gets a number, as on GitHub.
std::set<std::string> anchorsOf(const std::string& path) {
  std::set<std::string> anchors;
  std::istringstream text(os::readFile(path));
  bool isCode = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) isCode = !isCode;
    if (isCode || !line.starts_with('#')) continue;
    std::string name;
    for (const unsigned char letter : line.substr(line.find(' ') + 1)) {
      if (letter == ' ' || letter == '-') name += '-';
      if (std::isalnum(letter) != 0) name += static_cast<char>(std::tolower(letter));
    }
    std::string anchor = name;
    for (int count = 1; !anchors.insert(anchor).second; ++count)
      anchor = name + '-' + std::to_string(count);
  }
  return anchors;
}

TEST(Manual, LinksLeadToFilesAndHeadings) {
  for (const std::string& page : pages()) {
    const std::string here = sourcePath(page);
    const std::string text = os::readFile(here);
    for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos;) {
      at += 2;
      const std::string link = text.substr(at, text.find(')', at) - at);
      if (link.starts_with("http")) continue;
      SCOPED_TRACE(::testing::Message() << page << " links to " << link);
      const std::size_t hash = link.find('#');
      const std::string file =
          hash == 0 ? here : os::joinPath(os::folderOf(here), link.substr(0, hash));
      ASSERT_TRUE(os::exists(file));
      if (hash == std::string::npos) continue;
      EXPECT_TRUE(anchorsOf(file).contains(link.substr(hash + 1)));
    }
  }
}

TEST(Manual, QuotesTheExampleThatIsCompiled) {
  const std::vector<std::string> lines = fenced("docs/c.md", "cpp");
  std::string quoted;
  for (const std::string& line : lines) {
    if (line.starts_with("replay::Reader")) break;  // The page's next example begins here.
    quoted += "  " + line + "\n";
  }
  ASSERT_FALSE(quoted.empty());
  EXPECT_THAT(os::readFile(sourcePath("tools/examples/own_loop/main.cpp")), HasSubstr(quoted));
}

TEST(Manual, ADemoBecomesASuiteOfAGameThatTakesJson) {
  const TempFolder folder;
  // The header asks for map 7. The player then walks for two tics, and fires in the second.
  folder.write("run.lmp", std::string("\x6d\3\1\7\0\0\0\0\0\1\0\0\0"
                                      "\x19\0\0\0"
                                      "\x19\0\0\1"
                                      "\x80",
                                      22));
  folder.write("game.py", R"(
import json, sys, zlib
def answer(**members): print(json.dumps(members), flush=True)
def digest(): return "%08x" % zlib.crc32(json.dumps(state).encode())
for request in map(json.loads, sys.stdin):
    if request["op"] == "hello":
        answer(protocol=1, name="port")
    elif request["op"] == "start":
        state = {"map": request["config"]["map"], "x": 0, "ammo": 50}
        answer(hash=digest())
    elif request["op"] == "step":
        for tick, commands in enumerate(request["steps"], request["firstTick"]):
            for each in commands:
                state["x"] += each["command"]["forward"]
                state["ammo"] -= each["command"]["fire"]
            answer(tick=tick, hash=digest())
    else:
        answer(**({"view": state} if request["op"] == "view" else {}))
)");
  folder.write("replay.toml", R"(
model = "exec:python3 game.py"
replays = "run.rply"
[[expect]]
state = "map == 7 and x == 50 and ammo == 49"
)");
  mustRun(folder, "replay record --script run.lmp -o run.rply --model 'exec:python3 game.py'");
  EXPECT_THAT(mustRun(folder, "replay verify"), HasSubstr("2 hashes checked, 1 expectation met"));

  const Ran broken = shell(folder, "sed -i 's/ -= / += /' game.py && replay verify --json");
  EXPECT_EQ(broken.status, 1);
  EXPECT_EQ(jsonAt(broken.out, "firstDivergentTick"), "1");
  EXPECT_EQ(jsonAt(broken.out, "fields/0/path"), "ammo");
}

}  // namespace
}  // namespace replay::test
