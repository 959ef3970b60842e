#include "gameplay/script.h"

#include <gmock/gmock.h>

#include "support/errors.h"

namespace replay::gameplay {
namespace {

using test::messageOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::array<ScriptFunction, 2> functions = {{{"say", 1}, {"seven", 0}}};

struct Listener : ScriptHost {
  std::int32_t call(std::size_t function, std::span<const std::int32_t> arguments) override {
    if (function == 0) heard.push_back(arguments[0]);
    return 7;
  }
  std::vector<std::int32_t> heard;
};

std::vector<std::int32_t> run(std::string_view source) {
  Listener listener;
  EXPECT_TRUE(Script::compile(source, functions).run(listener, 1000));
  return listener.heard;
}

TEST(Script, CalculatesWithTheUsualPrecedence) {
  EXPECT_THAT(
      run("say(1 + 2 * 3); say((1 + 2) * 3); say(10 - 3 - 2); say(-seven % 4); say(2 < 1 + 2)"),
      ElementsAre(7, 9, 5, -3, 1));
  EXPECT_THAT(run("say(1 <= 1); say(1 > 1); say(2 >= 3); say(1 == 1); say(1 != 1)"),
              ElementsAre(1, 0, 0, 1, 0));
}

TEST(Script, HasAResultForDivisionByZeroAndOverflow) {
  EXPECT_THAT(run("say(1 / 0); say(1 % 0); say(2147483647 + 2); say((-2147483647 - 1) / -1 + 1)"),
              ElementsAre(0, 0, -2147483647, -2147483647));
}

TEST(Script, BranchesAndLoops) {
  EXPECT_THAT(run("let n = 3;\r\nwhile n { if n == 1 { say(10) } else if n == 2 { say(20) } "
                  "else { say(30) } n = n - 1 }"),
              ElementsAre(30, 20, 10));
}

TEST(Script, StopsAtItsBudget) {
  Listener listener;
  EXPECT_FALSE(Script::compile("while 1 { say(1) }", functions).run(listener, 60));
  EXPECT_EQ(listener.heard.size(), 10U);
}

TEST(Script, NamesTheColumnOfAFault) {
  const auto faultOf = [](const std::string& source) {
    return messageOf([&] { Script::compile(source, functions); });
  };
  EXPECT_EQ(faultOf("say(sevne)"), "column 5: \"sevne\" is unknown; did you mean \"seven\"?");
  EXPECT_EQ(faultOf("say(1, 2)"), "column 1: say takes 1 argument, not 2");
  EXPECT_EQ(faultOf("if 1 { say(1)"), "column 14: expected \"}\", found the end");
  EXPECT_THAT(faultOf("say(99999999999)"), HasSubstr("column 5"));
  EXPECT_THAT(faultOf("say" + std::string(5000, '(')), HasSubstr("nested too deeply"));
}

TEST(Script, RefusesBytecodeThatCouldLeaveItsBounds) {
  const auto faultOf = [](const std::vector<Instruction>& code) {
    return messageOf([&] { Script(code, functions); });
  };
  EXPECT_THAT(faultOf({{Op::Push}, {Op::Add}}), HasSubstr("instruction 1 takes more"));
  EXPECT_THAT(faultOf({{Op::Push}, {Op::Jump, 0}}), HasSubstr("different depths"));
  EXPECT_THAT(faultOf(std::vector<Instruction>(Script::stackSize + 1)), HasSubstr("overflows"));
  for (const Instruction bad : {Instruction{Op::Jump, 2}, {Op::Load, -1}, {Op::Call, 2}}) {
    EXPECT_THAT(faultOf({bad}), HasSubstr("out of range"));
  }
}

}  // namespace
}  // namespace replay::gameplay
