#include "abi/server.h"
#include "cli/options/model.h"
#include "cli/subcommand.h"
#include "os/child_process.h"
#include "trace/tracing_model.h"

namespace replay::cli {
namespace {

class ServeGame final : public Action {
 public:
  void declare(Arguments& arguments) override { model_.declareGame(arguments); }

  Exit run(Context& context) override {
    os::ClaimedStreams streams;
    const auto create = [&] {
      ModelFinder models = model_.finderForNewGame(context);
      models.isolatesPlugins = false;
      const ModelFactory game = models.chosenOrDefault();
      // Only a game in a process of its own can be timed. Otherwise the caller times this one.
      const bool isTimed = model_.isTimeoutGiven || model_.startTimeout;
      if (isTimed) return models.inNewProcess(game.name).create();
      return runsInOwnProcess(game.name) ? game.create() : withTracing(game.create());
    };
    serveModel(create, std::move(streams.input), *streams.output);
    return Exit::Fine;
  }

 private:
  ModelOptions model_;
};

}  // namespace

Subcommand hostCommand() {
  return {.name = "host",
          .summary = "Serve a game on standard input and output, for --model exec:",
          .examples = {"verify game.rply --model 'exec:old/replay host'", "host --model ./game.so"},
          .create = createAction<ServeGame>,
          .hasJson = false};
}

}  // namespace replay::cli
