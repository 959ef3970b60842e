#include "abi/server.h"

#include <cstdio>
#include <map>

#include "abi/guard.h"
#include "abi/protocol.h"
#include "abi/source_names.h"
#include "abi/thrown.h"
#include "container/history.h"
#include "core/buffered_input.h"
#include "core/limits.h"
#include "core/normaliser.h"
#include "core/packed.h"
#include "core/picture_json.h"
#include "os/stacks.h"

namespace replay {
namespace {

class Server {
 public:
  explicit Server(Output& output) : output_(output) {}

  void open(const std::function<std::unique_ptr<Model>()>& create) try {
    model_ = create();
    greeting_ = {model_->info(), true, model_->loadsExactly()};
    parser_ = ValueParser(greeting_.info.commandSchema);
    normalise_ = Normaliser(greeting_.info.commandSchema);
  } catch (const Error& error) {
    protocol::writeError(begin().member("protocol", protocol::version), error.message());
    send();
    throw;
  }

  void answer(std::string_view line) {
    if (const auto failure = failureOf([&] { dispatch(document_.parse(line)); })) {
      // The caller shows the game's last output as soon as it has this answer.
      std::fflush(stdout);
      protocol::writeError(begin(), *failure);
      protocol::writeStack(answer_, std::exchange(thrownAt_, {}));
      send();
    }
  }

 private:
  JsonWriter& begin() {
    answer_.clear();
    return answer_.beginObject();
  }
  void send() { output_.write(asBytes(answer_.endObject().endLine().text())); }

  /// For the calls in which an exception counts as a crash.
  template <typename Call>
  auto play(const Call& call) {
    Model& model = started();
    try {
      return os::callGame([&] { return call(model); });
    } catch (...) {
      thrownAt_ = caughtFromGame().failure.stack;
      throw;
    }
  }

  void dispatch(const Json& request) {
    const std::string_view operation = request.get("op").asString();
    if (operation == "step") return stepThrough(request);
    begin();
    if (operation == "hello") protocol::writeGreeting(answer_, greeting_);
    if (operation == "start") start(request);
    if (operation == "save")
      putState("save", play(std::mem_fn(&Model::save)), greeting_.saveSchema());
    if (operation == "view")
      putState("view", play(std::mem_fn(&Model::view)), greeting_.viewSchema());
    if (operation == "load" && started().load(request.get("save").asBase64())) putHash();
    if (operation == "draw") draw();
    if (operation == "call") call(request);
    if (operation == "ai") seat(request);
    if (operation == "propose") propose(request);
    send();
  }

  Model& started() {
    if (!hasStarted_) throw Error(ErrorCode::BadInput, "no game has started; send start first");
    return *model_;
  }

  void putHash() { protocol::writeHash(answer_, play(std::mem_fn(&Model::hash))); }

  void putState(std::string_view key, const std::optional<Buffer>& state, const Schema& schema) {
    if (!state) return;
    const bool isPacked = schema.isJson() && packed::isPacked(*state);
    protocol::writePayload(answer_.key(key), isPacked ? Schema() : schema, *state, scratch_);
    if (isPacked) answer_.member("isPacked", true);
  }

  void draw() {
    const std::optional<Picture> picture = started().drawPicture();
    if (!picture) return;
    checkPicture(*picture);
    writePicture(answer_.key("picture"), *picture);
  }

  void call(const Json& request) {
    const auto result =
        model_->call(request.get("name").asString(), request.get("arguments").raw());
    if (!result) return;
    protocol::writePayload(answer_.key("result"), Schema::json(), asBytes(*result), scratch_);
  }

  void start(const Json& request) {
    if (const Json* schema = request.find("stateSchema"))
      (void)model_->call(packed::useStateSchema, schema->raw());
    const Json* text = request.find("configText");
    const Json* config = request.find("config");
    model_->start(request.get("seed").asInteger<std::uint64_t>(),
                  text != nullptr ? text->asExactText() : std::string(config ? config->raw() : ""));
    hasStarted_ = true;
    isDescribed_ = false;
    history_.skip();
    putHash();
  }

  void stepThrough(const Json& request) {
    const Json& steps = request.get("steps").asArray();
    const Json* lengths = request.find("microseconds");
    if (lengths != nullptr && lengths->asArray().size() != steps.size()) {
      lengths->failExpecting("one for each step");
    }
    // Only this program sends the list, when it hosts a game for itself.
    if (const Json* sources = request.find("sources")) {
      exactSources_.emplace();
      for (const Json& name : sources->asArray()) exactSources_->push_back(name.asExactText());
    }
    sendsHistory_ = request.find("sendsHistory") != nullptr;
    if (!sendsHistory_) history_.skip();
    Tick tick{request.get("firstTick").asSigned(0, limits::firstTick + limits::ticks)};
    Json::Iterator length = (lengths != nullptr ? *lengths : steps).begin();
    for (const Json& list : steps) {
      const bool hasLength = lengths != nullptr && !(*length).is(Json::Type::Null);
      step(tick, list.asArray(),
           hasLength ? std::optional((*length).asInteger<std::uint32_t>()) : std::nullopt);
      ++tick;
      ++length;
    }
  }

  void step(Tick tick, const Json& list, std::optional<std::uint32_t> microseconds) {
    payloads_.resize(std::max(payloads_.size(), list.size()));
    commands_.clear();
    for (const Json& command : list) {
      Buffer& payload = payloads_[commands_.size()];
      if (exactSources_) {
        payload = command.get("bytes").asBase64();
        const auto id = command.get("id").asSigned(0, std::ssize(*exactSources_) - 1);
        commands_.push_back({static_cast<SourceId>(id), payload});
        continue;
      }
      const Bytes parsed = parser_.parse(command.get("command"));
      payload.assign(parsed.begin(), parsed.end());
      commands_.push_back({sources_.idOf(command.get("source").asExactText()), payload});
    }
    stepOutput_.clear();
    const StepInput input{tick, commands_, exactSources_ ? *exactSources_ : sources_.names(),
                          microseconds};
    play([&](Model& model) { model.step(input, stepOutput_); });
    begin().member("tick", tick);
    putHash();
    // The caller can then keep history by default. It is told only of a change.
    std::optional<Bytes> state = model_->describedState();
    const bool isDescribed = state.has_value();
    if (std::exchange(isDescribed_, isDescribed) != isDescribed)
      answer_.member("isDescribed", isDescribed);
    if (sendsHistory_) {
      if (!state) state = model_->viewIn(spare_);
      if (!state) state = model_->saveIn(spare_);
      answer_.key("history").base64(history_.add(state.value_or(Bytes())));
    }
    protocol::writeOutput(answer_, stepOutput_);
    send();
  }

  void seat(const Json& request) {
    const AiOptions options{request.get("source").asExactText(), request.get("style").asExactText(),
                            request.get("seed").asInteger<std::uint64_t>()};
    std::unique_ptr<Ai> player = model_->createAi(options);
    if (player == nullptr) return;
    players_[options.source] = std::move(player);
    answer_.member("ai", true);
  }

  void propose(const Json& request) {
    const auto player = players_.find(request.get("source").asExactText());
    if (player == players_.end()) request.get("source").fail("it has no AI; send ai first");
    const Tick tick{request.get("tick").asInteger<std::int64_t>()};
    std::vector<Buffer> payloads;
    play([&](Model&) { player->second->propose(tick, payloads); });
    answer_.key("commands").beginArray();
    for (const Buffer& payload : payloads) {
      protocol::writePayload(answer_, greeting_.info.commandSchema, normalise_(payload), scratch_);
    }
    answer_.endArray();
  }

  Output& output_;
  std::unique_ptr<Model> model_;
  protocol::Greeting greeting_;
  bool hasStarted_ = false;
  bool isDescribed_ = false;
  bool sendsHistory_ = false;  // Whether each step's answer says what has changed in the view.
  HistoryEncoder history_{Schema::json()};
  Stack thrownAt_;  // For the request that has just failed.
  Buffer spare_;
  std::map<std::string, std::unique_ptr<Ai>> players_;

  JsonDocument document_;
  JsonDocument scratch_;
  JsonWriter answer_;
  ValueParser parser_{Schema()};
  Normaliser normalise_{Schema()};  // Refuses a payload that printing alone would misread.
  SourceNames sources_;
  std::optional<std::vector<std::string>> exactSources_;
  std::vector<Buffer> payloads_;
  std::vector<Command> commands_;
  StepOutput stepOutput_;
};

}  // namespace

void serveModel(const std::function<std::unique_ptr<Model>()>& create, std::unique_ptr<Input> input,
                Output& output) {
  std::optional<os::StackReports> reports;
  // The reports come second, so that they go on top of any handlers that the game installs.
  const auto createAndReport = [&] {
    std::unique_ptr<Model> model = create();
    reports.emplace();
    return model;
  };
  answerRequests(createAndReport, std::move(input), output);
}

void answerRequests(const std::function<std::unique_ptr<Model>()>& create,
                    std::unique_ptr<Input> input, Output& output) {
  const auto answer = lineAnswerer(create, output);
  BufferedInput requests(std::move(input));
  for (std::string_view line; !(line = requests.takeLine()).empty();) answer(line);
}

std::function<void(std::string_view)> lineAnswerer(
    const std::function<std::unique_ptr<Model>()>& create, Output& output) {
  const auto server = std::make_shared<Server>(output);
  server->open(create);
  return [server](std::string_view line) {
    if (line.find_first_not_of(" \t\r\n") != std::string_view::npos) server->answer(line);
  };
}

}  // namespace replay
