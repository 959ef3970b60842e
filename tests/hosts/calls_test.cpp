// Sends calls that the library has never heard of through every host and wrapper.

#include <fmt/format.h>

#include "abi/imported_model.h"
#include "fixtures/counter.h"
#include "hosts/plugin_model.h"
#include "hosts/process_model.h"
#include "jobs/heartbeat.h"
#include "replay/plugin.h"
#include "sim/model_wrapper.h"
#include "support/host_test.h"

namespace replay::test {
namespace {

struct Echo final : ModelWrapper {
  Echo() : ModelWrapper(std::make_unique<Counter>()) {}

  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    if (name == "refuse") throw Error(ErrorCode::BadInput, "not today");
    return name == "echo" ? std::optional(std::string(arguments)) : std::nullopt;
  }
};

const ModelFactory echo{"echo", [] { return std::make_unique<Echo>(); }};

void expectCallsArrive(Model& model) {
  const std::string arguments = R"({"fields":["x","é\n"],"depth":2})";
  const auto expectEcho = [&] {
    EXPECT_EQ(jsonAt(model.call("echo", arguments).value_or("{}"), "fields/1"), "é\n");
  };
  expectEcho();
  model.start(1, "");
  EXPECT_EQ(model.call("echo", "null"), "null");
  EXPECT_EQ(model.call("unheard of", arguments), std::nullopt);

  const Error refusal = errorOf([&] { static_cast<void>(model.call("refuse", "{}")); });
  EXPECT_EQ(refusal.code(), ErrorCode::BadInput);
  EXPECT_THAT(refusal.what(), HasSubstr("not today"));
  StepOutput output;
  model.step({}, output);
  expectEcho();
}

class CallByName : public HostTest {
 protected:
  std::string buildPlugin(const std::string& flags) {
    must(fmt::format(
        "cc -std=c99 -Wall -Wextra -pedantic -Werror -shared -fPIC -I'{}' '{}' -o least.so {}",
        sourcePath("libreplay/include"), sourcePath("tests/hosts/games/least.c"), flags));
    return folder / "least.so";
  }
  static ModelFactory hosted(const std::string& model) {
    return commandFactory(fmt::format("'{}' host --model '{}'", REPLAY_PROGRAM, model), {});
  }
  static std::string script(const std::string& name) {
    return fmt::format("python3 \"{}\"", sourcePath("tests/hosts/games/" + name));
  }
};

TEST_F(CallByName, PassesThroughWrappers) {
  const auto game = echo.create();
  ModelWrapper borrowing(*game);
  expectCallsArrive(borrowing);
  Heartbeat heartbeat{};
  ModelWrapper owning(watched(echo, heartbeat).create());
  expectCallsArrive(owning);
}

TEST_F(CallByName, ShowsInTheHeartbeatWhileItLasts) {
  static Heartbeat heartbeat{};
  struct Witness final : ModelWrapper {
    Witness() : ModelWrapper(echo.create()) {}
    std::optional<std::string> call(std::string_view /*name*/,
                                    std::string_view /*arguments*/) override {
      return std::to_string(heartbeat.call & Heartbeat::AllFlags);
    }
  };
  const auto model = watched({"", [] { return std::make_unique<Witness>(); }}, heartbeat).create();
  EXPECT_EQ(model->call("flags", "{}"), std::to_string(Heartbeat::Running));
  EXPECT_EQ(heartbeat.call & Heartbeat::AllFlags, 0U);
}

TEST_F(CallByName, ReachesAnExportedModelInTheCallersTable) {
  const replay_plugin table =
      detail::pluginTable([](replay_host* host) { return detail::createGame(echo, host); }, true);
  const auto callers = std::make_shared<PluginTable>("the game", table);
  callers->isCallers = true;
  expectCallsArrive(*importModel(callers));
}

TEST_F(CallByName, ReachesAPluginHereOrInAnotherProcess) {
  const std::string plugin = buildPlugin("-DCALLS");
  expectCallsArrive(*pluginFactory(plugin, {}).create());
  expectCallsArrive(*hosted(plugin).create());
}

TEST_F(CallByName, ReachesAGameThatSpeaksTheProtocol) {
  expectCallsArrive(*commandFactory(script("echo.py"), {}).create());
  expectCallsArrive(*hosted("exec:" + script("echo.py")).create());
}

TEST_F(CallByName, IsUnknownToAGameThatTakesNoCalls) {
  for (const ModelFactory& game : {pluginFactory(buildPlugin(""), {}), hosted("colony"),
                                   commandFactory(script("faulty.py") + " none", {})}) {
    EXPECT_EQ(game.create()->call("echo", "{}"), std::nullopt) << game.name;
  }
}

TEST_F(CallByName, WithABrokenResultLeavesTheGamePlayable) {
  for (const ModelFactory& game :
       {pluginFactory(buildPlugin("-DCALLS"), {}), commandFactory(script("echo.py"), {})}) {
    const auto model = game.create();
    EXPECT_THAT(messageOf([&] { static_cast<void>(model->call("garble", "{}")); }),
                HasSubstr(": garble: "));
    expectCallsArrive(*model);
  }
}

}  // namespace
}  // namespace replay::test
