#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {

using testing::HasSubstr;
using testing::Not;

/// A folder in which `game` is the program with the faulty models.
class VaultFolder : public testing::Test {
 protected:
  /// `story.rply`, by the sound model: 700 ticks, with keyframes at 299, 599 and the end.
  VaultFolder() {
    script("story.jsonl", {{10, R"({"hire":{"wage":20}})"},
                           {20, R"({"hire":{"wage":30}})"},
                           {21, R"({"hire":{"wage":35}})"},
                           {22, R"({"hire":{"wage":25}})"},
                           {23, R"({"hire":{"wage":15}})"},
                           {24, R"({"hire":{"wage":10}})"},
                           {25, R"({"hire":{"wage":10}})"},
                           {26, R"({"hire":{"wage":10}})"},
                           {120, R"({"move":{"unit":1,"steps":-2}})"},
                           {150, R"({"pull":{"force":4}})"},
                           {203, R"({"hire":{"wage":50}})"},
                           {250, R"({"fire":{"unit":2}})"},
                           {260, R"({"fire":{"unit":99}})"},
                           {300, R"({"cut":{"wire":"red"}})"},
                           {450, R"({"cut":{"wire":"black"}})"},
                           {695, R"({"hire":{"wage":12}})"}});
    must("game record -o story.rply --script story.jsonl --ticks 700");
  }

  void script(const std::string& name,
              const std::vector<std::pair<int, std::string>>& commands) const {
    std::string text;
    for (const auto& [tick, command] : commands) {
      text += fmt::format("{{\"tick\":{},\"source\":\"p1\",\"command\":{}}}\n", tick, command);
    }
    folder.write(name, text);
  }

  /// Three of whose `count` commands break the invariant of the model `lock`.
  void recordHaystack(int count) const {
    must(fmt::format(
        "awk -v count={} -f '{}' > hay.jsonl; game record -o hay.rply --script hay.jsonl", count,
        sourcePath("tests/faulty/haystack.awk")));
  }

  Ran run(const std::string& command) const { return shell(folder, alias + command); }
  std::string must(const std::string& command) const { return mustRun(folder, alias + command); }

  /// The one JSON object that `command` prints, which has to exit with `status`.
  std::string json(const std::string& command, int status) const {
    const Ran ran = run(command + " --json");
    EXPECT_EQ(ran.status, status) << command << "\n" << ran.out << ran.err;
    return ran.out;
  }

  /// The values at `paths`, with spaces between.
  static std::string at(const std::string& object, std::initializer_list<std::string> paths) {
    std::string values;
    for (const std::string& path : paths)
      values += (values.empty() ? "" : " ") + jsonAt(object, path);
    return values;
  }

  /// What `command` says on standard error as it exits with 2.
  std::string trouble(const std::string& command) const {
    const Ran ran = run(command);
    EXPECT_EQ(ran.status, 2) << command << "\n" << ran.out << ran.err;
    return ran.err;
  }

  TempFolder folder;

 private:
  static constexpr const char* alias = "game() { faulty-game \"$@\"; }; ";
};

}  // namespace replay::test
