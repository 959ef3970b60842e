#include <set>

#include "c_test.h"

namespace replay::test {
namespace {

std::uint64_t hashOf(std::string_view json) {
  std::uint64_t hash = 0;
  EXPECT_EQ(replay_hash_json(json.data(), json.size(), &hash), 0) << replay_last_error();
  return hash;
}

TEST(CanonicalHash, IsOfTheValueAndNotItsSpelling) {
  EXPECT_EQ(hashOf(R"({"b":[1,{"y":2,"x":"é"}],"a":0.5})"),
            hashOf(" {\"\\u0061\": 5e-1, \"b\": [1.0, {\"x\": \"\\u00e9\", \"y\": 0.2E1}]}\n"));
  EXPECT_EQ(hashOf("-0"), hashOf("-0.0"));
  EXPECT_EQ(hashOf("0.1"), hashOf("0.10000000000000001"));
  EXPECT_EQ(hashOf("-9223372036854775808"), hashOf("-9.223372036854775808e18"));
  EXPECT_EQ(hashOf("-100000000000000000000"), hashOf("-1e20"));
}

TEST(CanonicalHash, TellsApartValuesThatAreNearlyTheSame) {
  const std::vector<std::string_view> values = {"0",
                                                "-0",
                                                "1",
                                                "-1",
                                                "\"1\"",
                                                "true",
                                                "false",
                                                "null",
                                                "0.1",
                                                "0.10000000000000002",
                                                "5e-324",
                                                "9007199254740992",
                                                "9007199254740993",
                                                "18446744073709551615",
                                                "18446744073709551616",
                                                "18446744073709551617",
                                                "[]",
                                                "{}",
                                                "\"\"",
                                                "[1,2]",
                                                "[2,1]",
                                                "[[1],2]",
                                                "[[1,2]]",
                                                R"(["a","b"])",
                                                R"(["ab",""])",
                                                R"({"a":"b"})",
                                                R"({"a":1,"b":2})",
                                                R"({"a":2,"b":1})",
                                                R"({"a":1,"a":2})",
                                                R"({"a":2,"a":1})"};
  // Most ticks store only the top half.
  std::set<std::uint64_t> halves;
  for (const std::string_view value : values) halves.insert(hashOf(value) >> 32);
  EXPECT_EQ(halves.size(), values.size());
}

/// The game that CTest records, with a choice of faults.
struct Sums {
  std::int64_t total = 0;
  std::int64_t miscountsAt = -1;
  std::int64_t failsAt = -1;
  bool wasDestroyed = false;
};

class CVerify : public CTest {
 protected:
  using Result = std::unique_ptr<replay_result, decltype(&replay_result_free)>;

  static Sums& sums(void* handle) { return *static_cast<Sums*>(handle); }
  Result verify() { return {replay_verify(path.c_str(), &plugin, &game), replay_result_free}; }

  Sums game;
  replay_plugin plugin{
      .abi_version = REPLAY_ABI_VERSION,
      .start = [](void* self, std::uint64_t, const char*, replay_host*) { sums(self).total = 0; },
      .step =
          [](void* self, const replay_tick* tick, replay_host* host) {
            sums(self).total += std::stoll(static_cast<const char*>(tick->commands[0].payload));
            if (tick->number == sums(self).miscountsAt) ++sums(self).total;
            if (tick->number == sums(self).failsAt) host->fail(host, "out of fingers");
          },
      .describe =
          [](void*, replay_info* info, replay_host*) {
            *info = {.name = "sums", .command_schema = "json", .state_schema = "json"};
          },
      .destroy = [](void* self) { sums(self).wasDestroyed = true; },
      .view =
          [](void* self, replay_host* host) {
            const std::string state = stateOf(sums(self).total);
            host->write(host, state.data(), state.size());
          }};
};

TEST_F(CVerify, PassesTheGameThatRecordedAndLeavesItToTheCaller) {
  record(50);
  const Result result = verify();
  EXPECT_STREQ(result->verdict, "ok");
  EXPECT_EQ(result->hashes_checked, 50);
  EXPECT_EQ(result->failing_tick, -1);
  EXPECT_EQ(game.total, total);
  EXPECT_FALSE(game.wasDestroyed);
}

TEST_F(CVerify, NamesTheTickAndTheField) {
  game.miscountsAt = 4;
  for (const int history : {0, 1}) {
    options.history = history;
    record(10);
    const Result result = verify();
    EXPECT_STREQ(result->verdict, "diverged");
    EXPECT_EQ(result->failing_tick, 4);
    EXPECT_EQ(result->fields_tick, history != 0 ? 4 : 9);
    ASSERT_EQ(result->field_count, 1U);
    EXPECT_STREQ(result->fields->path, "total");
    EXPECT_STREQ(result->fields->expected, history != 0 ? "10" : "45");
    EXPECT_STREQ(result->fields->actual, history != 0 ? "11" : "46");
    EXPECT_THAT(result->description, HasSubstr("diverged at tick 4"));
  }
}

TEST_F(CVerify, GivesVerdictsForTheFileAndTheGameButAnErrorForTheTable) {
  EXPECT_STREQ(verify()->verdict, "unchecked");
  record(10);
  game.failsAt = 6;
  EXPECT_THAT(verify()->description, AllOf(HasSubstr("crashed at tick 6"), HasSubstr("fingers")));
  header.info.name = "products";
  record(10);
  EXPECT_STREQ(verify()->verdict, "incompatible");

  plugin.view = nullptr;
  EXPECT_EQ(verify(), nullptr);
  EXPECT_THAT(replay_last_error(), HasSubstr("no hash function"));
  plugin.abi_version = replay_abi_version() + 1;
  EXPECT_EQ(replay_serve(&plugin, &game), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("has ABI version 3"));
}

}  // namespace
}  // namespace replay::test
