#include "jobs/worker_pool.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "jobs/worker_main.h"
#include "ops/bless.h"
#include "ops/verify/task.h"
#include "support/files.h"

namespace replay::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Result = WorkerPool<VerifyTask>::Result;

/// Does what each command says. Any other command breaks an invariant, which names the process.
struct Puppet final : Model {
  [[nodiscard]] ModelInfo info() const override {
    return {.name = "puppet", .commandSchema = Schema::json()};
  }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
  std::uint64_t hash() override { return 0; }
  void step(const StepInput& input, StepOutput& output) override {
    if (input.commands.empty()) return;
    const std::string_view order = asText(input.commands.front().payload);
    if (order == R"("die")") ::raise(SIGKILL);
    if (order == R"("exit")") ::_exit(0);
    if (order == R"("hang")") ::pause();
    if (order == R"("dawdle")") ::usleep(20'000);
    output.brokenInvariant =
        order == R"("shout")" ? std::string(1 << 20, 'a') : std::to_string(::getpid());
  }
};

/// The reader creates it to learn its schema, which is not a call that the timeout applies to.
std::unique_ptr<Model> createSlowly() {
  ::usleep(400'000);
  return std::make_unique<Puppet>();
}

std::string causeOf(const JobError& error) { return error.problem.cause.text; }

/// A task that the library does not know.
struct MultiplyTask {
  using Item = std::size_t;
  using Result = std::size_t;
  static constexpr bool isolatesItems = false;

  std::size_t factor = 0;

  void run(WorkerContext& /*worker*/, Item item, Result& result) const { result = factor * item; }
};

class Pool : public testing::Test {
 protected:
  /// Adds an input with one command. `extra` is a line before that.
  void add(std::size_t tick, const std::string& order, const std::string& extra = "",
           const char* model = "puppet") {
    const std::string text = fmt::format(R"({{"replay":{{"model":"{}","ticks":600}}}}
{}
{{"tick":{},"source":"p1","command":"{}"}})",
                                         model, extra, tick, order);
    job.inputs.push_back({folder.write(fmt::format("{}.jsonl", job.inputs.size()), text)});
  }

  std::vector<Result> run(std::size_t workers) const {
    std::vector<Result> results;
    EXPECT_TRUE(WorkerPool(job, VerifyTask(), {workers})
                    .run(job.inputs.size(), [&](std::size_t index, const Result& result) {
                      EXPECT_EQ(index, results.size());
                      results.push_back(result);
                      return true;
                    }));
    return results;
  }

  TempFolder folder;
  Job job{.model = {"puppet"}, .playback = {.forceModel = true}};
};

TEST_F(Pool, GivesEachItemAProcessOfItsOwn) {
  for (std::size_t index = 0; index < 50; ++index) add(index, "answer");
  std::set<std::string> processes;
  for (const Result& result : run(3)) processes.insert(result.value.check.cause.text);
  EXPECT_EQ(processes.size(), 50);
}

TEST_F(Pool, DeliversInOrderFromAFewLongLivedWorkers) {
  job.reusesProcess = true;
  for (std::size_t index = 0; index < 500; ++index) add(index, index == 0 ? "dawdle" : "answer");
  const std::vector<Result> results = run(3);
  ASSERT_EQ(results.size(), 500);
  std::set<pid_t> workers;
  for (std::int64_t index = 0; index < 500; ++index) {
    ASSERT_EQ(results[index].value.check.failingTick, Tick{index});
    workers.insert(std::stoi(results[index].value.check.cause.text));
  }
  EXPECT_EQ(workers.size(), 3);
  for (const pid_t worker : workers) EXPECT_NE(::kill(worker, 0), 0) << "it outlives the pool";
}

TEST_F(Pool, MakesACrashAnExitAThrowAndAHangOneItemsResult) {
  job.model.timeout = 300ms;
  add(40, "answer", "", "slow");
  add(41, "die", R"({"tick":7,"hash":"01"})");
  add(42, "exit");
  job.inputs.push_back({.problem = "no"});
  add(44, "hang");
  add(45, "shout");
  const std::vector<Result> results = run(2);
  std::vector<JobError> errors;
  errors.reserve(results.size());
  for (const Result& result : results) errors.push_back(result.error.value_or(JobError()));
  const auto says = [](const auto& matcher) { return testing::ResultOf(causeOf, matcher); };
  ASSERT_THAT(errors, testing::ElementsAre(says(""), says(HasSubstr("SIGKILL")),
                                           says(HasSubstr("status 0")), says("no"),
                                           says(HasSubstr("no progress for 0.3 s")), says("")));
  EXPECT_EQ(errors[1].tick, Tick{41});
  EXPECT_EQ(errors[4].tick, Tick{44});
  EXPECT_EQ(results[1].value.check.failingTick, Tick{7}) << "what it reported before it died";
  EXPECT_EQ(results[5].value.check.cause.text, std::string(1 << 20, 'a'));
}

TEST_F(Pool, GivesAModelsStartItsOwnTimeLimit) {
  add(0, "answer");
  job.model = {.name = "slow", .timeout = 100ms};
  EXPECT_FALSE(run(1).at(0).error);
  job.model = {.name = "slow", .startTimeout = 100ms};
  EXPECT_THAT(causeOf(run(1).at(0).error.value_or(JobError())), HasSubstr("time to start"));
}

TEST_F(Pool, NeverGivesALaterRunTheResultsOfAnAbandonedOne) {
  WorkerPool pool(job, MultiplyTask{3}, {2});
  for (std::size_t round = 0; round < 50; ++round) {
    const auto itemAt = [&](std::size_t index) { return round * 10 + index; };
    const auto check = [&](std::size_t index, const JobResult<std::size_t>& result) {
      EXPECT_EQ(result.value, 3 * itemAt(index));
      return index < round % 4;
    };
    EXPECT_FALSE(pool.run(10, check, itemAt));
  }
}

TEST(Messages, KeepEmptyValuesAndAnyBytesApartFromMissingOnes) {
  Job job{.inputs = {{std::string("a\0\xff", 3)}},
          .commandSchema = Schema::json(),
          .playback = {.config = ""}};
  const auto read = decodeMessage<Job>(encodeMessage(job));
  EXPECT_EQ(read.inputs.at(0).name, job.inputs[0].name);
  EXPECT_EQ(read.commandSchema, Schema::json());
  EXPECT_EQ(read.playback.config, "");
  EXPECT_EQ(decodeMessage<Job>(encodeMessage(Job())).playback.config, std::nullopt);
}

TEST(Messages, CarryEveryMemberOfANestedResult) {
  Migration sent{.commands = INT64_MAX, .losses = {{"a", 1}, {"", 2}}};
  sent.blessing.refusal.cause = "so " + Message(Remedy::Overwrite);
  sent.blessing.changes.causeIsExact = true;
  const auto read = decodeMessage<Migration>(encodeMessage(sent));
  EXPECT_EQ(read.commands, INT64_MAX);
  EXPECT_EQ(read.losses, sent.losses);
  EXPECT_EQ(read.blessing.refusal.cause.remedies.at(0).start, 3);
  EXPECT_TRUE(read.blessing.changes.causeIsExact);
  const Mapping mapping{{{"dropped", std::nullopt}, {"old", "new"}}};
  EXPECT_EQ(decodeMessage<Mapping>(encodeMessage(mapping)).commands, mapping.commands);
}

TEST(Messages, AreRefusedWhereverTheyAreCut) {
  const Buffer whole = encodeMessage(Job{.inputs = {{"a"}, {"b"}}, .otherBuild = "old"});
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_THROW(decodeMessage<Job>(Bytes(whole).first(size)), Error) << size;
}

}  // namespace
}  // namespace replay::test

int main(int argc, char** argv) {
  using replay::test::Puppet;
  const std::array tasks = {replay::taskType<replay::VerifyTask>(),
                            replay::taskType<replay::test::MultiplyTask>()};
  if (replay::serveIfWorker(
          {{"puppet", std::make_unique<Puppet>}, {"slow", replay::test::createSlowly}}, tasks))
    return 0;
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
