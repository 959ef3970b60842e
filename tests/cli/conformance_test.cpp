#include <gmock/gmock.h>

#include <sstream>

#include "os/file.h"
#include "os/paths.h"
#include "support/shell.h"

namespace replay::test {
namespace {

std::string conformance(const std::string& name) {
  return sourcePath("formats/conformance/" + name);
}

TEST(Conformance, EachFileReadsAsItsTextFromAFileAndFromAPipe) {
  const TempFolder folder;
  int checked = 0;
  for (const std::string& name : os::filesBelow(conformance(""))) {
    if (!name.ends_with(".rply") || name.starts_with("refused-")) continue;
    SCOPED_TRACE(name);
    const std::string file = "'" + conformance(name) + "'";
    const std::string text = os::readFile(conformance(os::withExtension(name, "jsonl")));
    EXPECT_EQ(shell(folder, "replay convert --format jsonl -o - " + file).out, text);
    folder.write("text.jsonl", text);
    EXPECT_EQ(shell(folder, "cat " + file + " | replay convert --format jsonl -o - -").out, text);
    EXPECT_EQ(shell(folder, "replay check " + file).status, name.starts_with("journal-") ? 3 : 0);

    EXPECT_EQ(
        mustRun(folder, "replay convert text.jsonl -o - | replay convert --format jsonl -o - -"),
        text);
    ++checked;
  }
  EXPECT_EQ(checked, 32);
}

TEST(Conformance, ACopyOfAPipedJournalHasItsLateHistory) {
  const TempFolder folder;
  const std::string pipe = "cat '" + conformance("journal-with-plays.rply") + "' | replay ";
  for (const std::string command : {"convert", "recover"}) {
    EXPECT_EQ(shell(folder, pipe + command + " - --force -o copy.jsonl").status, 3);
    EXPECT_THAT(folder.read("copy.jsonl"), testing::HasSubstr(R"({"tick":2,"history":)"));
  }
}

TEST(Conformance, HistoryGivesTheListedViews) {
  const TempFolder folder;
  const auto stateAt = [&](const std::string& name, const std::string& tick) {
    return mustRun(folder,
                   "replay state --json --at " + tick + " '" + conformance(name) + ".rply'");
  };
  // `state` fills in null pointers, so these are the fields that every view has.
  for (const auto& [name, paths] : {std::pair{"history-of-bytes", std::vector{"state"}},
                                    {"history-of-messages", {"state/age", "state/gold"}}}) {
    std::istringstream views(os::readFile(conformance(name) + ".views"));
    int checked = 0;
    for (std::string line; std::getline(views, line); ++checked) {
      const std::string state = stateAt(name, jsonAt(line, "tick"));
      for (const char* path : paths) EXPECT_EQ(jsonAt(state, path), jsonAt(line, path)) << line;
    }
    EXPECT_GE(checked, 10);
  }
}

TEST(Conformance, TheRestAreRefusedByName) {
  const TempFolder folder;
  for (const auto& [name, cause] : {std::pair{"newer-major", "version 2.0"},
                                    {"unknown-required", "block type 302"},
                                    {"unknown-codec", "codec 2"},
                                    {"short-record", "does not fit its template"},
                                    {"archive-too-large", "limit of an archived chunk"},
                                    {"archive-compressed", "compressed again"},
                                    {"flipped-byte", "checksum"},
                                    {"missing-chunk", "do not follow"},
                                    {"missing-base", "builds on is missing"},
                                    {"long-chain", "chain of keyframes is too long"},
                                    {"patch-outside-state", "reaches outside its state"},
                                    {"open-rollback", "does not end at its tick"}}) {
    const Ran ran = shell(folder, "replay inspect '" + conformance("refused-") + name + ".rply'");
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, ::testing::HasSubstr(cause));
  }
}

TEST(Conformance, AnEditKeepsTheUnknownBlocksThatAreSafeAndNamesTheOthers) {
  const TempFolder folder;
  const Ran ran = shell(folder, "replay truncate --to 1002 -o cut.jsonl '" +
                                    conformance("unknown-optional.rply") + "'");
  EXPECT_THAT(ran.err, ::testing::HasSubstr("dropped a block of type 301"));
  EXPECT_THAT(folder.read("cut.jsonl"), ::testing::HasSubstr(R"({"block":300,)"));
}

}  // namespace
}  // namespace replay::test
