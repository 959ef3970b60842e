#include "hosts/process_model.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/history.h"
#include "core/model_json.h"
#include "core/packed.h"
#include "core/picture_json.h"
#include "hosts/game_process.h"
#include "sim/engine.h"
#include "sim/states.h"

namespace replay {
namespace {

/// The game said no to a config, a save or a style, or failed an optional call, and lives on.
struct Refusal {
  std::string reason;
};

/// Which bad answers leave the game's process running.
enum class Forgive { Nothing, Refusal, AnyAnswer };

class ProcessModel final : public Model {
 public:
  explicit ProcessModel(ProcessOptions options) : options_(std::move(options)) { connect(); }
  ~ProcessModel() override { release(); }

  [[nodiscard]] ModelInfo info() const override {
    ModelInfo info = greeting_.info;
    if (stateSchema_) info.stateSchema = *stateSchema_;
    return info;
  }
  [[nodiscard]] std::uint64_t hash() override { return hash_; }
  [[nodiscard]] bool loadsExactly() const override { return greeting_.loadsExactly; }
  [[nodiscard]] std::size_t lookahead() const override { return options_.batch; }

  void start(std::uint64_t seed, std::string_view config) override {
    const bool isSpent =
        options_.startsOnce && (!isIdle() || process_->hasPlayed || config != config_);
    seed_ = seed;
    config_ = std::string(config);
    if (!isIdle() || isSpent) connect();
    process_->hasPlayed = true;
    begin("start").member("seed", seed).key("config");
    const Json* parsed = scratch_.tryParse(config_.empty() ? "{}" : config_);
    parsed != nullptr ? writeJson(request_, *parsed) : void(request_.null());
    request_.key("configText").exactText(config_);
    // A process that is reused may have been given another schema for an earlier replay.
    process_->hasSwitchedSchema = process_->hasSwitchedSchema || stateSchema_;
    if (process_->hasSwitchedSchema) writeSchema(request_.key("stateSchema"), info().stateSchema);
    isDescribed_ = wantsState_ = hasHistory_ = false;
    ask("start", {"hash"}, Forgive::Refusal,
        [&](const Json& answer) { hash_ = protocol::readHash(answer); });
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
      if (!process_) misuse();
      if (isIdle()) sendSteps({&input, 1});
      if (process_->promised.front() != input.tick) misuse();
      process_->promised.pop_front();
      wantsState_ = hasHistory_ = false;
      receive({"hash", false, input.tick}, stepLimit(), Forgive::Nothing, [&](const Json& answer) {
        const Json& tick = answer.get("tick");
        if (tick.asInteger<std::int64_t>() != input.tick.value) {
          tick.fail(fmt::format("it is {}; answer each step once, in order", tick.raw()));
        }
        hash_ = protocol::readHash(answer);
        output.hashDigest = protocol::readHashDigest(answer);
        if (answer.size() == 2) return;
        if (const Json* flag = answer.find("isDescribed")) isDescribed_ = flag->asBool();
        if (getsHistory_) follow(answer.get("history").asBase64());
        protocol::readOutput(answer, input.commands.size(), greeting_.saveSchema(), output);
      });
    } catch (const Error& error) {
      throw error.at(fmt::format("{}: tick {}", options_.name, input.tick.value));
    }
  }

  std::optional<Buffer> save() override { return fetch("save", greeting_.saveSchema()); }
  std::optional<Buffer> view() override { return fetch("view", greeting_.viewSchema()); }

  /// Once it has been asked, the game sends what changes with each step. That spares a round trip
  /// and a whole view in each tick.
  std::optional<Bytes> describedState() override {
    if (!isDescribed_ && (isIdle() || !hasHistory_)) return std::nullopt;
    wantsState_ = true;
    if (hasHistory_) return views_.view();
    if (!isIdle()) return std::nullopt;
    return viewOf(*this, described_);
  }

  bool load(Bytes save) override {
    hasHistory_ = false;
    JsonWriter text;
    save = packed::forLoading(greeting_.info.stateSchema, save, text);
    if (!isIdle()) start(seed_, config_);
    protocol::writePayload(begin("load").key("save"), greeting_.saveSchema(), save, scratch_);
    bool loaded = false;
    ask("load", {"hash", true}, Forgive::Refusal, [&](const Json& answer) {
      loaded = answer.size() > 0;
      if (loaded) hash_ = protocol::readHash(answer);
    });
    return loaded;
  }

  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    return seat(options) ? std::make_unique<RemoteAi>(*this, options) : nullptr;
  }

  // Drawing changes nothing, so a game that does it badly can still be played.
  std::optional<Picture> drawPicture() override {
    std::optional<Picture> picture;
    begin("draw");
    ask("draw", {"picture", true}, Forgive::AnyAnswer, [&](const Json& answer) {
      if (answer.size() == 0 || answer.get("picture").is(Json::Type::Null)) return;
      picture = readPicture(answer.get("picture"));
    });
    return picture;
  }

  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    if (name == engineCall) return engine_;
    if (name == packed::useStateSchema) {
      // It goes with each start, since that may be of a new process.
      stateSchema_ = readSchema(scratch_.parse(arguments));
      return std::nullopt;
    }
    begin("call").member("name", name).key("arguments");
    protocol::writePayload(request_, Schema::json(), asBytes(arguments), scratch_);
    std::optional<std::string> result;
    ask(name, {"result", true}, Forgive::AnyAnswer, [&](const Json& answer) {
      if (answer.size() > 0) result = answer.get("result").raw();
    });
    return result;
  }

 private:
  class RemoteAi final : public Ai {
   public:
    RemoteAi(ProcessModel& model, AiOptions options)
        : model_(model), options_(std::move(options)), process_(model.processes_) {}

    void propose(Tick tick, std::vector<Buffer>& payloads) override {
      if (std::exchange(process_, model_.processes_) != model_.processes_) model_.seat(options_);
      model_.begin("propose").member("tick", tick).key("source").exactText(options_.source);
      model_.ask("propose", {"commands"}, Forgive::Nothing, [&](const Json& answer) {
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

  [[nodiscard]] bool isIdle() const { return process_ && process_->promised.empty(); }
  [[nodiscard]] TimeLimit stepLimit() const { return {options_.timeout, Remedy::RaiseTimeout}; }
  [[nodiscard]] TimeLimit startLimit() const {
    return {startTimeoutFor(options_.timeout, options_.startTimeout), Remedy::RaiseStartTimeout};
  }

  [[noreturn]] void misuse() const {
    throw Error(process_ ? ErrorCode::BadInput : ErrorCode::Crashed,
                process_ ? "it was promised other steps; start it or load a save first"
                         : "it has failed earlier; start it or load a save first");
  }

  void release() {
    if (options_.keeper && process_) options_.keeper->idle = std::move(process_);
    process_.reset();
  }

  void connect() {
    release();
    if (options_.keeper) process_ = options_.keeper->take();
    if (!process_) launch();
    process_->connection.monitor = options_.monitor;
    greeting_ = process_->greeting;
    engine_ = process_->engine;
    ++processes_;
  }

  void launch() {
    ProcessKeeper* keeper = options_.keeper.get();
    if (keeper != nullptr && keeper->startFailure) throw Error(*keeper->startFailure);
    os::Launch launch{options_.words, options_.role, options_.shellCommand};
    launch.environment = options_.environment;
    if (options_.startsOnce) launch.words.push_back(config_);
    try {
      process_ = std::make_unique<GameProcess>(launch, startLimit(), options_.shouldStop);
    } catch (const Error& error) {
      const std::string place = options_.name + ": the game did not start";
      // Our own program has started before. It has refused the game, or the game has ended it.
      if (!options_.role.empty()) throw error.code() == ErrorCode::Io ? error : error.at(place);
      const bool neverStarts =
          keeper != nullptr && !keeper->hasStarted && error.code() == ErrorCode::Timeout;
      if (neverStarts) keeper->startFailure = error.withCode(ErrorCode::Io).at(place);
      throw error.withCode(ErrorCode::Io).at(place);
    }
    if (keeper == nullptr) return;
    keeper->hasStarted = true;
    keeper->timeToStart += process_->timeToStart;
  }

  /// Each entry patches the one before it, even if the game has loaded a save in between.
  void follow(const Buffer& entry) {
    views_.add({.tick = ++entries_, .history = entry});
    hasHistory_ = true;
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
    getsHistory_ = wantsState_;
    if (getsHistory_) request_.member("sendsHistory", true);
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
    process_->connection.send(request_.endArray().endObject().endLine().text());
    for (const StepInput& step : steps) process_->promised.push_back(step.tick);
  }

  const Json& nextAnswer(const Expected& expected, const TimeLimit& limit, Forgive forgive) try {
    return process_->connection.receive(expected, limit, process_->promised.size());
  } catch (const BrokenAnswer& broken) {
    if (forgive == Forgive::AnyAnswer) throw Refusal{broken.what()};
    throw;
  }

  /// Hands the next answer to `read`. A failure that is not forgiven ends the process.
  template <typename Read>
  void receive(const Expected& expected, const TimeLimit& limit, Forgive forgive,
               const Read& read) try {
    const Json& answer = nextAnswer(expected, limit, forgive);
    Failure failure;
    try {
      const Json* error = answer.find("error");
      if (error == nullptr) return read(answer);
      if (forgive != Forgive::Nothing) throw Refusal{error->asExactText()};
      failure = {Failure::Kind::Reported, {error->asExactText()}};
      failure.stack = protocol::readStack(answer.find("stack"));
    } catch (const Error& error) {
      if (forgive == Forgive::AnyAnswer) throw Refusal{error.what()};
      if (error.code() == ErrorCode::Limit) throw;
      failure = {Failure::Kind::Protocol, {error.what()}};
    }
    throw process_->connection.crash(std::move(failure));
  } catch (const Error&) {
    process_->hasFailed = true;
    process_.reset();
    throw;
  }

  /// Ends the request that was begun, and sends it.
  void ask(std::string_view operation, const Expected& expected, Forgive forgive,
           const std::function<void(const Json&)>& read) try {
    if (!isIdle()) misuse();
    process_->connection.send(request_.endObject().endLine().text());
    receive(expected, operation == "start" ? startLimit() : stepLimit(), forgive, read);
  } catch (const Refusal& refusal) {
    if (forgive == Forgive::Refusal) throw Error(ErrorCode::BadInput, refusal.reason);
    throw Error(ErrorCode::BadInput,
                fmt::format("{}: {}: {}", options_.name, operation, refusal.reason));
  } catch (const Error& error) {
    throw error.at(fmt::format("{}: {}", options_.name, operation));
  }

  std::optional<Buffer> fetch(std::string_view what, const Schema& schema) {
    std::optional<Buffer> state;
    begin(what);
    ask(what, {what, true}, Forgive::Nothing, [&](const Json& answer) {
      if (answer.size() == 0) return;
      const bool isPacked = answer.find("isPacked") != nullptr;
      state = toBuffer(ValueParser(isPacked ? Schema() : schema).parse(answer.get(what)));
    });
    return state;
  }

  bool seat(const AiOptions& options) {
    begin("ai").key("source").exactText(options.source).key("style").exactText(options.style);
    request_.member("seed", options.seed);
    bool seated = false;
    ask("ai", {"ai", true}, Forgive::Refusal,
        [&](const Json& answer) { seated = answer.size() > 0 && answer.get("ai").asBool(); });
    return seated;
  }

  ProcessOptions options_;
  std::unique_ptr<GameProcess> process_;  // Null after a failure.
  int processes_ = 0;
  protocol::Greeting greeting_;
  std::optional<std::string> engine_;
  std::uint64_t seed_ = 0;
  std::string config_;
  std::uint64_t hash_ = 0;
  std::optional<Schema> stateSchema_;  // The replay's, if that is not the one in the greeting.
  bool isDescribed_ = false;
  Buffer described_;
  bool wantsState_ = false;   // Whether describedState() was called after the latest step.
  bool getsHistory_ = false;  // Whether the steps that were sent last asked for it.
  bool hasHistory_ = false;   // Whether views_ has the current state.
  ViewTracker views_;
  Tick entries_;
  JsonWriter request_;
  JsonDocument scratch_;
};

}  // namespace

std::unique_ptr<Model> createProcessModel(ProcessOptions options) {
  return std::make_unique<ProcessModel>(std::move(options));
}

std::chrono::milliseconds startTimeoutFor(std::chrono::milliseconds timeout,
                                          std::optional<std::chrono::milliseconds> chosen) {
  constexpr std::chrono::milliseconds usual = std::chrono::seconds(60);
  return chosen.value_or(timeout.count() == 0 ? timeout : std::max(timeout, usual));
}

ModelFactory commandFactory(const std::string& command, ProcessOptions options) {
  if (options.name.empty()) options.name = "exec:" + command;
  options.shellCommand = command;
  return {options.name, [options] { return createProcessModel(options); }};
}

}  // namespace replay
