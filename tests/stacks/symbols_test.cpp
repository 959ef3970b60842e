#include "symbols/symbols.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "os/file.h"
#include "support/shell.h"
#include "symbols/function_name.h"

namespace replay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Builds programs/places.cpp, and resolves the places that it prints.
class Places {
 public:
  explicit Places(const std::string& compiler, const std::string& afterwards = "true")
      : source_(os::readFile(sourcePath("tests/stacks/programs/places.cpp"))) {
    folder_.write("src/places.cpp", source_);
    const Ran ran =
        shell(folder_, fmt::format("{} -pie -fPIE src/places.cpp -o places && {{ {}; }} "
                                   "&& ./places",
                                   compiler, afterwards));
    EXPECT_EQ(ran.status, 0) << ran.err;
    for (const std::string& line : ran.lines())
      stacks_.push_back(
          symbols_.resolve({.module = folder_ / "places", .address = std::stoull(line)}));
  }

  const Stack& operator[](std::size_t index) const { return stacks_.at(index); }

  /// Each frame of the game as its function, and the comment on its line.
  [[nodiscard]] std::vector<std::string> described(std::size_t index) const {
    std::vector<std::string> texts;
    for (const StackFrame& frame : stacks_.at(index)) {
      if (!isGameCode(frame)) continue;
      EXPECT_EQ(frame.file, os::followLinks(folder_ / "src/places.cpp"));
      const std::string line = Ran{.out = source_}.lines().at(frame.line - 1);
      texts.push_back(frame.function + line.substr(std::min(line.find(" // "), line.size())));
    }
    return texts;
  }

 private:
  TempFolder folder_;
  std::string source_;
  Symbols symbols_;
  std::vector<Stack> stacks_;
};

void expectSourcePlaces(const Places& places) {
  EXPECT_THAT(places.described(0),
              ElementsAre("farm::Barn::store // in store", "farm::World::step // calls store"));
  EXPECT_EQ(places.described(1).at(0), "farm::World::step // in lambda");
  EXPECT_THAT(places.described(2), ElementsAre("farm::World::operator< // in operator"));
  EXPECT_THAT(places.described(3), ElementsAre("harvest // in harvest"));
  EXPECT_EQ(whyNoLine(places[0][0]), "");
}

TEST(Symbols, NamesInlinedCallsAndLambdasAsTheSourceDoes) {
  for (const char* compiler :
       {"g++ -O2 -g", "g++ -O0 -gdwarf-4 -gz", "g++ -O2 -g -flto", "g++ -O2 -g -gsplit-dwarf"}) {
    SCOPED_TRACE(compiler);
    expectSourcePlaces(Places(compiler));
  }
}

TEST(Symbols, ReadsWhatClangWrites) {
  if (shell(TempFolder(), "command -v clang++").status != 0) GTEST_SKIP() << "no clang++";
  expectSourcePlaces(Places("clang++ -O2 -g"));
}

/// The stacks that programs/tail_calls.cpp prints, with each frame as the text of its line.
std::vector<std::vector<std::string>> tailCallStacks(const std::string& compiler) {
  const TempFolder folder;
  const std::string source = sourcePath("tests/stacks/programs/tail_calls.cpp");
  const Ran ran = shell(folder, fmt::format("{0} -fPIE -DLEAVES -c '{1}' -o leaves.o && "
                                            "{0} -fPIE -pie '{1}' leaves.o -o calls && ./calls",
                                            compiler, source));
  EXPECT_EQ(ran.status, 0) << ran.err;
  const std::vector<std::string> text = Ran{.out = os::readFile(source)}.lines();
  std::vector<std::vector<std::string>> stacks;
  for (const std::string& line : ran.lines()) {
    Stack stack;
    std::istringstream addresses(line);
    for (std::int64_t address = 0; addresses >> address;)
      stack.push_back({.module = folder / "calls", .address = static_cast<std::uint64_t>(address)});
    stacks.emplace_back();
    for (const StackFrame& frame : Symbols().resolve(stack)) {
      if (frame.line != 0) stacks.back().push_back(text.at(frame.line - 1));
    }
  }
  return stacks;
}

TEST(Symbols, PutsBackTailCallsWhereTheyAreCertain) {
  std::vector<std::string> compilers = {"g++ -O2 -g", "g++ -O2 -gdwarf-4", "g++ -O2 -g -flto"};
  if (shell(TempFolder(), "command -v clang++").status == 0)
    compilers.emplace_back("clang++ -O2 -g");
  const auto inLeaf = HasSubstr("::backtrace(");
  for (const std::string& compiler : compilers) {
    SCOPED_TRACE(compiler);
    const auto stacks = tailCallStacks(compiler);
    EXPECT_THAT(stacks.at(0), ElementsAre(inLeaf, HasSubstr("void left("), HasSubstr("void inner("),
                                          HasSubstr("void inlined("), HasSubstr("void outer("),
                                          "  outer(sink);"));
    EXPECT_THAT(stacks.at(1), ElementsAre(inLeaf, "  either(sink);"));
    EXPECT_THAT(stacks.at(2), ElementsAre(inLeaf, "  leaf(value);", HasSubstr("  maybeIndirect(")));
  }
}

TEST(Symbols, GivesALambdaThatIsCalledThroughAPointerOneFrame) {
  EXPECT_THAT(tailCallStacks("g++ -O0 -g").at(2),
              ElementsAre(HasSubstr("::backtrace("), "  leaf(value);",
                          HasSubstr("void maybeIndirect("), HasSubstr("  maybeIndirect(")));
}

constexpr std::string_view separate =
    "objcopy --only-keep-debug places places.debug && strip places && "
    "objcopy --add-gnu-debuglink=places.debug places";

TEST(Symbols, FindsASeparateDebugFile) {
  expectSourcePlaces(Places("g++ -O2 -g", std::string(separate)));
  expectSourcePlaces(Places("g++ -O2 -g -Wl,--build-id=none", std::string(separate)));
}

TEST(Symbols, PassesOverTheDebugFileOfAnotherBuild) {
  const Places places("g++ -O2 -g",
                      fmt::format("{} && g++ -g src/places.cpp -o places.debug", separate));
  EXPECT_EQ(places[0].at(0).line, 0);
}

TEST(Symbols, GivesOnlyTheFunctionWithoutDebugInformation) {
  const Places places("g++ -O3");
  ASSERT_EQ(places[0].size(), 1);
  EXPECT_EQ(places[0][0].function, "farm::World::step");
  EXPECT_EQ(places[3].at(0).function, "harvest");
  EXPECT_THAT(whyNoLine(places[0][0]), HasSubstr("places has no debug information"));
}

TEST(Symbols, KeepsTheModuleAndTheAddressOfAStrippedProgram) {
  const Places places("g++ -O2 -s");
  const StackFrame& frame = places[0].at(0);
  EXPECT_EQ(frame.function + frame.file, "");
  EXPECT_NE(frame.address, places[2].at(0).address);
  EXPECT_TRUE(isGameCode(frame));
  EXPECT_THAT(whyNoLine(frame), HasSubstr("places is stripped"));
}

TEST(Symbols, LeavesAloneWhatItCannotRead) {
  const TempFolder folder;
  mustRun(folder, "mkfifo pipe");
  const Stack stack = {{.module = folder / "missing", .address = 1},
                       {.module = folder / "pipe", .address = 2},
                       {.module = folder.write("text", "no program"), .address = 3},
                       {"step", "/game.py", 4}};
  EXPECT_EQ(Symbols().resolve(stack), stack);
}

TEST(Symbols, SimplifiesTheNamesOfSymbols) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"P_Random.constprop.0", "P_Random"},
      {"_ZN5World4stepEi.cold", "World::step"},
      {"_ZN12_GLOBAL__N_14Barn5storeEi", "Barn::store"},
      {"_ZNK5World4nameB5cxx11Ev", "World::name"},
      {"_Z3maxIiERKT_S2_S2_", "max"},
      {"_ZN4PoolISt6vectorIiSaIiEEE3addEv", "Pool::add"},
      {"_ZZN5World4stepEvENKUliE_clEi", "World::step"},
      {"_ZZN5World4stepEvENK3$_0clEi", "World::step"},
      {"_ZZNK5World4stepEvEN5Local3runEv", "World::step::Local::run"},
      {"_ZN5WorldD2Ev", "World::~World"},
      {"_ZN5WorldclEv", "World::operator()"},
      {"_ZN5WorldlsEi", "World::operator<<"},
      {"_ZN5WorldptEv", "World::operator->"},
      {"_ZNK5WorldcvbEv", "World::operator bool"},
      {"_ZN5WorldltIiEEbT_", "World::operator<"},
      {"_ZN5WorldeqIiEEbT_", "World::operator=="},
      {"_Z3addIiEDTplfp_fp_ET_", "add"},
      {"_Znonsense", "_Znonsense"}};
  for (const auto& [symbol, name] : cases) EXPECT_EQ(sourceNameOfSymbol(symbol), name);
}

TEST(Symbols, TellsAGamesCodeFromWhatItUses) {
  for (const StackFrame& frame :
       Stack{{"P_Random", "/home/a/doom/m_random.c", 1, "/home/a/doom.so"},
             {"step", "/home/a/tools/replay/glue.c", 1, "/home/a/game.so"},
             {"replay::colony::Game::step", "", 0, "/usr/bin/replay"},
             {"replay::colony::Game::step", "/src/libreplay/colony/game.cpp", 1, "/usr/bin/replay"},
             {"replay::vault::Vault::step", "", 0, "/build/faulty-game"},
             {.module = "/usr/lib/x86_64-linux-gnu/libretro/core.so"},
             {"Game.step", "/home/a/game.py", 1},
             {"Game.step", "/venv/lib/python3.11/site-packages/game/rules.py", 1},
             {"step", "/home/a/main.lua", 1},
             {"Farm.Step"}}) {
    EXPECT_TRUE(isGameCode(frame)) << frame.function << frame.module;
  }
  for (const StackFrame& frame :
       Stack{{},
             {"raise", "", 0, "/lib/x86_64-linux-gnu/libc.so.6"},
             {"std::vector::at", "/usr/include/c++/12/bits/stl_vector.h", 1, "/home/a/game.so"},
             {"std::sort", "", 0, "/home/a/game.so"},
             {"memcpy", "/usr/include/x86_64-linux-gnu/bits/string_fortified.h", 1, "/a/game.so"},
             {"replay::Simulation::step", "", 0, "/usr/bin/replay"},
             {"replay::serveModel", "", 0, "/usr/bin/replay"},
             {"replay::cli::run", "", 0, "/usr/bin/replay"},
             {"replay_serve", "", 0, "/opt/lib/libreplay_c.so.1"},
             {"Random.choice", "/usr/lib/python3.11/random.py", 1},
             {"step", "/venv/lib/python3.11/site-packages/libreplay/_plugin.py", 1},
             {"step", "/usr/share/replay/bindings/lua/replay/plugin.lua", 1},
             {"System.Collections.Generic.List.get_Item"}}) {
    EXPECT_FALSE(isGameCode(frame)) << frame.function << frame.module;
  }
}

}  // namespace
}  // namespace replay::test
