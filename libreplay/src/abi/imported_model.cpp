#include "abi/imported_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "abi/entry_points.h"
#include "abi/field_codecs.h"
#include "abi/guard.h"
#include "abi/protocol.h"
#include "abi/state_hasher.h"
#include "abi/trace_marks.h"
#include "abi/translation.h"
#include "core/model_json.h"
#include "core/owned_state.h"
#include "core/picture_json.h"
#include "fields/addresses.h"

namespace replay {
namespace {

/// Collects what a plug-in says during one call.
class PluginHost : public replay_host {
 public:
  PluginHost()
      : replay_host{.fail = onFail,
                    .write = onWrite,
                    .reject = onReject,
                    .mark = onMark,
                    .break_invariant = onBreakInvariant,
                    .save_game = onSaveGame,
                    .hash_channel = onHashChannel,
                    .set_image = onSetImage,
                    .write_fields = onWriteFields,
                    .read_fields = onReadFields} {}

  std::optional<Message> failure;
  /// What a call writes goes here. It is overwritten and not cleared, which would cost a pass.
  Buffer* result = nullptr;
  std::optional<std::size_t> resultSize;  ///< Unset until the call writes.
  bool isWritingState = true;             ///< Any other result is JSON text.
  const Schema* stateSchema = nullptr;
  std::vector<Buffer>* proposals = nullptr;
  Picture::Image* image = nullptr;
  StepOutput* output = nullptr;
  std::size_t commandCount = 0;
  /// While this is set, a state that is given by its description is located too.
  std::optional<std::string_view> pathsToLocate;
  std::optional<std::string> located;

 private:
  template <typename Work>
  static void guarded(replay_host* host, Work work) {
    markForTracer<TraceMark::OwnCode>();
    PluginHost& self = *static_cast<PluginHost*>(host);
    auto problem = failureOf([&] { work(self); });
    if (problem && !self.failure) self.failure = std::move(problem);
  }

  [[nodiscard]] StepOutput& stepOutput() const {
    if (output != nullptr) return *output;
    throw Error(ErrorCode::BadInput, "it called a function of the host that is for step only");
  }

  static void onFail(replay_host* host, const char* message) {
    guarded(host, [&](PluginHost&) { throw Error(ErrorCode::BadInput, textOf(message)); });
  }
  static void onWrite(replay_host* host, const void* data, std::size_t size) {
    guarded(host, [bytes = bytesOf(data, size)](PluginHost& self) {
      if (self.proposals != nullptr) return self.proposals->push_back(toBuffer(bytes));
      if (self.result == nullptr) return;
      const std::size_t start = self.resultSize.value_or(0);
      self.resultSize = start + bytes.size();
      if (self.result->size() < *self.resultSize) self.result->resize(*self.resultSize);
      std::copy_n(bytes.data(), bytes.size(), self.result->data() + start);
    });
  }
  static void onReject(replay_host* host, std::size_t command, const char* reason) {
    guarded(host, [&](PluginHost& self) {
      std::vector<Rejection>& list = self.stepOutput().rejections;
      if (command >= self.commandCount || (!list.empty() && command <= list.back().command)) {
        throw Error(ErrorCode::BadInput,
                    fmt::format("it rejected command {}, which is not there or out of order; count "
                                "from 0 in each tick",
                                command));
      }
      list.push_back({static_cast<std::uint32_t>(command), textOf(reason)});
    });
  }
  static void onMark(replay_host* host, const char* name) {
    guarded(host, [&](PluginHost& self) { self.stepOutput().markers.push_back(textOf(name)); });
  }
  static void onHashChannel(replay_host* host, const char* channel, const void* hash,
                            std::size_t size) {
    guarded(host, [&](PluginHost& self) {
      if (textOf(channel).empty() || size == 0)
        throw Error(ErrorCode::BadInput, "a channel's hash needs a name and a value");
      self.stepOutput().hashes.push_back({channel, toBuffer(bytesOf(hash, size))});
    });
  }
  static void onBreakInvariant(replay_host* host, const char* which) {
    guarded(host, [&](PluginHost& self) {
      self.stepOutput().brokenInvariant = textOf(which).empty() ? "an unnamed one" : which;
    });
  }
  static void onSaveGame(replay_host* host, const char* slot, const void* save, std::size_t size) {
    guarded(host, [&](PluginHost& self) {
      self.stepOutput().savedGames.push_back({textOf(slot), toBuffer(bytesOf(save, size))});
    });
  }
  static void onSetImage(replay_host* host, std::uint32_t width, std::uint32_t height,
                         const void* rgb) {
    guarded(host, [&](PluginHost& self) {
      if (self.image == nullptr) {
        throw Error(ErrorCode::BadInput, "it called set_image, which is for draw_picture only");
      }
      const std::size_t size = rgb != nullptr ? imageBytes(width, height) : 0;
      *self.image = {width, height, toBuffer(bytesOf(rgb, size))};
    });
  }
  static void onWriteFields(replay_host* host, const replay_type* type, const void* object) {
    guarded(host, [&](PluginHost& self) {
      FieldCodec& codec = self.codecs_[type];
      if (self.proposals != nullptr || self.result == nullptr || !self.isWritingState) {
        const std::string json = codec.toJson(object);
        return onWrite(host, json.data(), json.size());
      }
      if (self.resultSize) {
        throw Error(ErrorCode::BadInput,
                    "a described state must be all that is written; describe one struct that holds "
                    "or points to all of its parts");
      }
      requireSchemaForFields(*self.stateSchema);
      codec.pack(object, *self.result);
      self.resultSize = self.result->size();
      if (self.pathsToLocate) self.located = codec.locate(object, *self.pathsToLocate);
    });
  }
  static const char* onReadFields(replay_host* host, const replay_type* type, void* object,
                                  const void* json, std::size_t size) {
    // A wrong description is the game's fault and not the JSON's, so it fails the call.
    const char* problem = "the description is wrong";
    guarded(host, [&](PluginHost& self) {
      FieldCodec& codec = self.codecs_[type];
      self.readProblem_ = failureOf([&] { codec.read(bytesOf(json, size), object); });
      problem = self.readProblem_ ? self.readProblem_->c_str() : nullptr;
    });
    return problem;
  }

  FieldCodecs codecs_;
  std::optional<Message> readProblem_;
};

class PluginModel final : public Model {
 public:
  PluginModel(std::shared_ptr<PluginTable> plugin, void* game)
      : instance_{std::move(plugin), game}, functions_(instance_.plugin->functions) {
    host_.stateSchema = &info_.stateSchema;
    if (functions_.create != nullptr) {
      instance_.game = functions_.create(&host_);
      if (instance_.game == nullptr && !host_.failure) host_.failure = "it returned null";
      check(ErrorCode::Io, "create");
    }
    instance_.isOwned = functions_.create != nullptr || !instance_.plugin->isCallers;
    describe();
  }

  [[nodiscard]] ModelInfo info() const override { return info_; }

  void start(std::uint64_t seed, std::string_view config) override {
    markForTracer<TraceMark::OwnCode>();
    hashed_.function = nullptr;
    callGame(functions_.start, instance_.game, seed, std::string(config).c_str(), &host_);
    checkRefusal();
    // The tick rate, for one, may depend on the config.
    describe();
  }

  void step(const StepInput& input, StepOutput& output) override {
    markForTracer<TraceMark::OwnCode>();
    hashed_.function = nullptr;
    host_.output = &output;
    host_.commandCount = input.commands.size();
    if (writeInto(hashed_.bytes, functions_.step, tick_(input)) && isRecorded_)
      hashed_.function = functions_.view != nullptr ? functions_.view : functions_.save;
    if (!instance_.plugin->hasLateChannels) host_.output = nullptr;
    if (host_.failure) check(ErrorCode::Crashed, fmt::format("tick {}", input.tick.value));
  }

  std::uint64_t hash() override {
    if (functions_.hash == nullptr) return hashOfState();
    const std::uint64_t value = functions_.hash(instance_.game, &host_);
    check(ErrorCode::Crashed, "hash");
    return value;
  }

  [[nodiscard]] bool loadsExactly() const override {
    return functions_.loads_exactly == nullptr || functions_.loads_exactly(instance_.game) != 0;
  }
  std::optional<Buffer> save() override { return ownedState(*this, &Model::saveIn); }
  std::optional<Buffer> view() override { return ownedState(*this, &Model::viewIn); }
  std::optional<Bytes> saveIn(Buffer& spare) override {
    return fetch(functions_.save, "save", spare);
  }
  std::optional<Bytes> viewIn(Buffer& spare) override {
    return fetch(functions_.view, "view", spare);
  }

  std::optional<Bytes> describedState() override {
    const bool isDescribed = hashed_.function != nullptr && functions_.hash == nullptr &&
                             info_.stateSchema.isJson() && packed::isPacked(hashed_.bytes);
    return isDescribed ? std::optional<Bytes>(hashed_.bytes) : std::nullopt;
  }

  bool load(Bytes save) override {
    if (functions_.load == nullptr) return false;
    hashed_.function = nullptr;
    JsonWriter text;
    save = packed::forLoading(info_.stateSchema, save, text);
    Buffer ended(save.size() + 1);
    std::copy_n(save.data(), save.size(), ended.data());
    const int loaded = functions_.load(instance_.game, ended.data(), save.size(), &host_);
    checkRefusal();
    return loaded != 0;
  }

  std::unique_ptr<Ai> createAi(const AiOptions& options) override {
    if (functions_.create_ai == nullptr) return nullptr;
    void* handle = functions_.create_ai(instance_.game, options.source.c_str(),
                                        options.style.c_str(), options.seed, &host_);
    auto player = handle != nullptr ? std::make_unique<PluginAi>(*this, handle) : nullptr;
    checkRefusal();
    return player;
  }

  std::optional<Picture> drawPicture() override {
    Picture::Image image;
    host_.image = &image;
    const std::optional<Buffer> text = writtenBy(functions_.draw_picture);
    host_.image = nullptr;
    std::optional<Picture> picture;
    if (!host_.failure && (text || image.width > 0 || image.height > 0)) {
      host_.failure = failureOf([&] {
        JsonDocument document;
        picture = readPicture(document.parse(text ? asText(*text) : "{}"), std::move(image));
      });
    }
    check(ErrorCode::BadInput, "draw_picture");
    return picture;
  }

  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    if (name == packed::useStateSchema) {
      stateSchema_ = readSchema(JsonDocument().parse(arguments));
      info_.stateSchema = *stateSchema_;
    }
    const std::optional<Buffer> result =
        writtenBy(call_, std::string(name).c_str(), std::string(arguments).c_str());
    if (result && !host_.failure) {
      host_.failure = failureOf([&] { JsonDocument().parse(asText(*result)); });
    }
    check(ErrorCode::BadInput, name);
    if (!result && name == locateFieldsCall) return locateFields(arguments);
    if (!result && name == entryPointsCall) return EntryPoints::of(functions_).toJson();
    return result ? std::optional(std::string(asText(*result))) : std::nullopt;
  }

 private:
  struct Instance {
    ~Instance() {
      if (isOwned && plugin->functions.destroy != nullptr) plugin->functions.destroy(game);
      plugin->isInUse = false;
    }

    std::shared_ptr<PluginTable> plugin;
    void* game = nullptr;
    bool isOwned = false;
  };

  class PluginAi final : public Ai {
   public:
    PluginAi(PluginModel& model, void* handle)
        : model_(model), plugin_(model.instance_.plugin), handle_(handle) {}
    ~PluginAi() override {
      if (plugin_->functions.destroy_ai != nullptr) plugin_->functions.destroy_ai(handle_);
    }

    void propose(Tick tick, std::vector<Buffer>& payloads) override {
      model_.host_.proposals = &payloads;
      plugin_->functions.propose(handle_, tick.value, &model_.host_);
      model_.host_.proposals = nullptr;
      model_.check(ErrorCode::Crashed, "propose");
    }

   private:
    PluginModel& model_;
    std::shared_ptr<PluginTable> plugin_;
    void* handle_;
  };

  Message takeFailure() { return std::exchange(host_.failure, std::nullopt).value_or(""); }

  void check(ErrorCode code, std::string_view place) {
    if (!host_.failure) return;
    Problem problem = Error(code, takeFailure()).problem();
    problem.failure = {
        .kind = Failure::Kind::Error, .details = {problem.cause.text}, .stack = takeStack()};
    // Whoever serves or verifies its own game says where that failed.
    if (instance_.plugin->isCallers) throw Error(std::move(problem));
    throw Error(std::move(problem)).at(fmt::format("{}: {}", instance_.plugin->name, place));
  }
  Stack takeStack() {
    const std::optional<Buffer> text = writtenBy(call_, protocol::takeStackCall.data(), "{}");
    host_.failure.reset();
    JsonDocument document;
    const Json* answer = text ? document.tryParse(asText(*text)) : nullptr;
    const bool isObject = answer != nullptr && answer->is(Json::Type::Object);
    return protocol::readStack(isObject ? answer->find("stack") : nullptr);
  }
  void checkRefusal() {
    if (!host_.failure) return;
    Message refusal = takeFailure();
    // A binding may give a traceback, and an error is one line.
    std::ranges::replace_if(
        refusal.text, [](char each) { return each == '\n' || each == '\t'; }, ' ');
    throw Error(ErrorCode::BadInput, refusal);
  }

  /// Calls a function of the game, unless it is null. Returns whether that gave anything to
  /// `write`.
  template <typename Function, typename... Arguments>
  bool writeInto(Buffer& result, Function function, Arguments... arguments) {
    host_.result = &result;
    host_.resultSize.reset();
    if (function != nullptr) callGame(function, instance_.game, arguments..., &host_);
    host_.result = nullptr;
    if (host_.resultSize) result.resize(*host_.resultSize);
    return host_.resultSize.has_value();
  }

  template <typename Function, typename... Arguments>
  std::optional<Buffer> writtenBy(Function function, Arguments... arguments) {
    Buffer result;
    host_.isWritingState = false;
    const bool hasResult = writeInto(result, function, arguments...);
    host_.isWritingState = true;
    return hasResult ? std::optional(std::move(result)) : std::nullopt;
  }

  /// A game in C shows its description only by writing its state.
  std::optional<std::string> locateFields(std::string_view paths) {
    Buffer state;
    host_.pathsToLocate = paths;
    if (!writeInto(state, functions_.view)) writeInto(state, functions_.save);
    host_.pathsToLocate.reset();
    std::optional<std::string> located = std::exchange(host_.located, std::nullopt);
    check(ErrorCode::BadInput, locateFieldsCall);
    return located;
  }

  void describe() {
    replay_info info{};
    const std::optional<Buffer> entry = writtenBy(functions_.describe, &info);
    check(ErrorCode::Io, "describe");
    // Only replay_set_call writes in describe.
    if (entry && entry->size() == sizeof call_) {
      std::memcpy(static_cast<void*>(&call_), entry->data(), sizeof call_);
    }
    std::string schemas = textOf(info.command_schema) + '\0' + textOf(info.state_schema);
    try {
      if (schemas == schemas_) {
        // Reading the same schemas at every start would outweigh a short game.
        info.command_schema = info.state_schema = nullptr;
        ModelInfo now = fromC(info);
        now.commandSchema = info_.commandSchema;
        now.stateSchema = info_.stateSchema;
        info_ = std::move(now);
        return;
      }
      info_ = fromC(info);
      if (stateSchema_ && info_.stateSchema.isJson()) info_.stateSchema = *stateSchema_;
    } catch (const Error& error) {
      throw error.at(instance_.plugin->name);
    }
    schemas_ = std::move(schemas);
    tick_ = TickForC(info_.commandSchema);
  }

  std::optional<Bytes> fetch(decltype(replay_plugin::save) function, std::string_view name,
                             Buffer& spare) {
    if (isRecorded_ && function != nullptr && function == hashed_.function) return hashed_.bytes;
    const bool hasState = writeInto(spare, function);
    check(ErrorCode::Crashed, name);
    return hasState ? std::optional<Bytes>(spare) : std::nullopt;
  }

  std::uint64_t hashOfState() {
    if (hashed_.function == nullptr || !isRecorded_) {
      hashed_.function = nullptr;
      hashed_.function = viewIn(hashed_.bytes)   ? functions_.view
                         : saveIn(hashed_.bytes) ? functions_.save
                                                 : nullptr;
    }
    try {
      return hasher_(info_.stateSchema, hashed_.function != nullptr ? hashed_.bytes : Bytes());
    } catch (const Error& error) {
      throw error.withCode(ErrorCode::Crashed).at(instance_.plugin->name + ": its state");
    }
  }

  PluginHost host_;
  Instance instance_;
  replay_plugin functions_;
  bool isRecorded_ = instance_.plugin->isRecorded;
  replay_call call_ = nullptr;
  ModelInfo info_;
  std::string schemas_;
  std::optional<Schema> stateSchema_;  // The replay's, if that is not the game's own.
  TickForC tick_{Schema()};
  StateHasher hasher_;
  // The current state, if it has been hashed. A recorder's history and keyframes reuse it. Any
  // other caller asks the game again, since a check may be looking for a call that changes the
  // state.
  struct {
    decltype(replay_plugin::save) function;
    Buffer bytes;
  } hashed_{};
};

}  // namespace

PluginTable::PluginTable(std::string itsName, const replay_plugin& table)
    : name(std::move(itsName)) {
  requireAbiVersion(table.abi_version, name + ": the plug-in");
  functions = table;
  const auto require = [&](bool isThere, std::string_view function) {
    if (isThere) return;
    throw Error(ErrorCode::Unsupported,
                fmt::format("{}: the plug-in has no {} function; give it one", name, function));
  };
  const bool hasState = functions.view != nullptr || functions.save != nullptr;
  require(functions.start != nullptr, "start");
  require(functions.step != nullptr, "step");
  require(functions.hash != nullptr || hasState, "hash");
  require(functions.create_ai == nullptr || functions.propose != nullptr, "propose");
}

std::unique_ptr<Model> importModel(std::shared_ptr<PluginTable> plugin, void* game) {
  return std::make_unique<PluginModel>(std::move(plugin), game);
}

}  // namespace replay
