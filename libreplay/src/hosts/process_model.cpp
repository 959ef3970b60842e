#include "hosts/process_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "abi/protocol.h"
#include "hosts/connection.h"

namespace replay {
namespace {

/// The game said no to a config, a save or a style, and lives on.
struct Refusal {
  std::string reason;
};

class ProcessModel final : public Model {
 public:
  explicit ProcessModel(ProcessOptions options) : options_(std::move(options)) { connect(); }
  ~ProcessModel() override {
    if (isIdle()) connection_->close();
  }

  [[nodiscard]] ModelInfo info() const override { return greeting_.info; }
  [[nodiscard]] std::uint64_t hash() override { return hash_; }
  [[nodiscard]] bool loadsExactly() const override { return greeting_.loadsExactly; }
  [[nodiscard]] std::size_t lookahead() const override { return options_.batch; }

  void start(std::uint64_t seed, std::string_view config) override {
    const bool isSpent = options_.startsOnce && (hasStarted_ || config != config_);
    seed_ = seed;
    config_ = std::string(config);
    if (!isIdle() || isSpent) connect();
    hasStarted_ = true;
    begin("start").member("seed", seed).key("config");
    const Json* parsed = scratch_.tryParse(config_.empty() ? "{}" : config_);
    parsed != nullptr ? writeJson(request_, *parsed) : void(request_.null());
    request_.key("configText").exactText(config_);
    ask("start", true, [&](const Json& answer) { hash_ = protocol::readHash(answer); });
  }

  void expect(std::span<const StepInput> steps) override {
    if (!isIdle() || steps.empty() || steps.back().tick - steps.front().tick >= std::ssize(steps))
      return;
    // A request lists the sources once, so a batch in which one joins is sent tick by tick.
    if (!options_.role.empty() && steps.front().sources.size() != steps.back().sources.size())
      return;
    try {
      sendSteps(steps);
    } catch (const Error&) {
      // A payload that does not fit is the failure of its own step, which will be sent alone.
    }
  }

  void step(const StepInput& input, StepOutput& output) override {
    try {
      if (promised_.empty()) sendSteps({&input, 1});
      if (promised_.front() != input.tick) misuse();
      promised_.pop_front();
      receive(false, [&](const Json& answer) {
        const Json& tick = answer.get("tick");
        if (tick.asInteger<std::int64_t>() != input.tick.value) {
          tick.fail(fmt::format("it is {}; answer each step once, in order", tick.raw()));
        }
        hash_ = protocol::readHash(answer);
        if (answer.size() == 2) return;
        protocol::readOutput(answer, input.commands.size(), greeting_.saveSchema(), output);
      });
    } catch (const Error& error) {
      throw error.at(fmt::format("{}: tick {}", options_.name, input.tick.value));
    }
  }

  std::optional<Buffer> save() override { return fetch("save", greeting_.saveSchema()); }
  std::optional<Buffer> view() override { return fetch("view", greeting_.viewSchema()); }

  bool load(Bytes save) override {
    if (!isIdle()) start(seed_, config_);
    protocol::writePayload(begin("load").key("save"), greeting_.saveSchema(), save, scratch_);
    bool loaded = false;
    ask("load", true, [&](const Json& answer) {
      loaded = answer.size() > 0;
      if (loaded) hash_ = protocol::readHash(answer);
    });
    return loaded;
  }

  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    return seat(options) ? std::make_unique<RemoteAi>(*this, options) : nullptr;
  }

 private:
  class RemoteAi final : public Ai {
   public:
    RemoteAi(ProcessModel& model, AiOptions options)
        : model_(model), options_(std::move(options)), process_(model.processes_) {}

    void propose(Tick tick, std::vector<Buffer>& payloads) override {
      if (std::exchange(process_, model_.processes_) != model_.processes_) model_.seat(options_);
      model_.begin("propose").member("tick", tick).key("source").exactText(options_.source);
      model_.ask("propose", false, [&](const Json& answer) {
        ValueParser parser(model_.greeting_.info.commandSchema);
        for (const Json& command : answer.get("commands").asArray()) {
          payloads.push_back(toBuffer(parser.parse(command)));
        }
      });
    }

   private:
    ProcessModel& model_;
    AiOptions options_;
    int process_;
  };

  [[nodiscard]] bool isIdle() const { return connection_ != nullptr && promised_.empty(); }

  [[noreturn]] void misuse() const {
    throw Error(connection_ ? ErrorCode::BadInput : ErrorCode::Crashed,
                connection_ ? "it was promised other steps; start it or load a save first"
                            : "it has failed earlier; start it or load a save first");
  }

  void disconnect() {
    connection_.reset();
    promised_.clear();
  }

  void connect() try {
    disconnect();
    std::vector<std::string> words = options_.words;
    if (options_.startsOnce) words.push_back(config_);
    connection_ = std::make_unique<Connection>(os::Launch{words, options_.role}, options_.timeout,
                                               options_.shouldStop);
    ++processes_;
    hasStarted_ = false;
    connection_->send(
        begin("hello").member("protocol", protocol::version).endObject().endLine().text());
    const Json& answer = connection_->receiveGreeting();
    if (const Json* error = answer.find("error")) throw Error(ErrorCode::Io, error->asExactText());
    greeting_ = protocol::readGreeting(answer);
  } catch (const Error& error) {
    disconnect();
    throw Error(ErrorCode::Io, error.what()).at(options_.name + ": the game did not start");
  }

  JsonWriter& begin(std::string_view operation) {
    request_.clear();
    return request_.beginObject().member("op", operation);
  }

  void writeSources(std::span<const StepInput> steps) {
    request_.key("sources").beginArray();
    for (const std::string& name : steps.back().sources) request_.exactText(name);
    request_.endArray();
  }

  void sendSteps(std::span<const StepInput> steps) {
    if (!isIdle()) misuse();
    // Each tick is a plain list. Parsing an object for each would add a third to a small game's
    // work.
    begin("step").member("firstTick", steps.front().tick);
    if (std::ranges::any_of(steps,
                            [](const StepInput& each) { return each.microseconds.has_value(); })) {
      request_.key("microseconds").beginArray();
      for (const StepInput& step : steps) request_.value(step.microseconds);
      request_.endArray();
    }
    if (!options_.role.empty()) writeSources(steps);
    request_.key("steps").beginArray();
    for (const StepInput& step : steps) {
      request_.beginArray();
      for (const Command& command : step.commands) {
        if (!options_.role.empty()) {
          request_.beginObject()
              .member("id", command.source)
              .key("bytes")
              .base64(command.payload)
              .endObject();
          continue;
        }
        request_.beginObject().key("source").exactText(step.sources[command.source]).key("command");
        protocol::writePayload(request_, greeting_.info.commandSchema, command.payload, scratch_);
        request_.endObject();
      }
      request_.endArray();
    }
    connection_->send(request_.endArray().endObject().endLine().text());
    for (const StepInput& step : steps) promised_.push_back(step.tick);
  }

  /// Hands the next answer to `read`. Any failure but a refusal ends the process.
  template <typename Read>
  void receive(bool mayRefuse, const Read& read) try {
    const Json& answer = connection_->receive(promised_.size());
    std::string problem;
    try {
      const Json* error = answer.find("error");
      if (error == nullptr) return read(answer);
      if (mayRefuse) throw Refusal{error->asExactText()};
      problem = "it failed: " + error->asExactText();
    } catch (const Error& error) {
      if (error.code() == ErrorCode::Limit) throw;
      problem = fmt::format("its answer breaks the protocol: {}", error.what());
    }
    throw connection_->failure(ErrorCode::Crashed, problem);
  } catch (const Error&) {
    disconnect();
    throw;
  }

  /// Ends the request that was begun, and sends it.
  void ask(std::string_view operation, bool mayRefuse,
           const std::function<void(const Json&)>& read) try {
    if (!isIdle()) misuse();
    connection_->send(request_.endObject().endLine().text());
    receive(mayRefuse, read);
  } catch (const Refusal& refusal) {
    throw Error(ErrorCode::BadInput, refusal.reason);
  } catch (const Error& error) {
    throw error.at(fmt::format("{}: {}", options_.name, operation));
  }

  std::optional<Buffer> fetch(std::string_view what, const Schema& schema) {
    std::optional<Buffer> state;
    begin(what);
    ask(what, false, [&](const Json& answer) {
      if (answer.size() > 0) state = toBuffer(ValueParser(schema).parse(answer.get(what)));
    });
    return state;
  }

  bool seat(const AiOptions& options) {
    begin("ai").key("source").exactText(options.source).key("style").exactText(options.style);
    request_.member("seed", options.seed);
    bool seated = false;
    ask("ai", true,
        [&](const Json& answer) { seated = answer.size() > 0 && answer.get("ai").asBool(); });
    return seated;
  }

  ProcessOptions options_;
  std::unique_ptr<Connection> connection_;
  int processes_ = 0;
  protocol::Greeting greeting_;
  bool hasStarted_ = false;
  std::uint64_t seed_ = 0;
  std::string config_;
  std::uint64_t hash_ = 0;
  std::deque<Tick> promised_;  // Sent, and not yet answered.
  JsonWriter request_;
  JsonDocument scratch_;
};

}  // namespace

std::unique_ptr<Model> createProcessModel(ProcessOptions options) {
  return std::make_unique<ProcessModel>(std::move(options));
}

ModelFactory commandFactory(const std::string& command, std::chrono::milliseconds timeout,
                            const std::function<bool()>& shouldStop) {
  const ProcessOptions options{.name = "exec:" + command,
                               .words = {"/bin/sh", "-c", command},
                               .timeout = timeout,
                               .shouldStop = shouldStop};
  return {options.name, [options] { return createProcessModel(options); }};
}

}  // namespace replay
