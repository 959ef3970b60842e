#include "recorder_setup.h"

#include <fmt/format.h>

#include "abi/translation.h"
#include "calls.h"
#include "core/json.h"
#include "sim/states.h"

namespace replay::c {
namespace {

class CallbackOutput final : public Output {
 public:
  CallbackOutput(std::string name, const replay_recorder_setup& setup)
      : name_(std::move(name)), write_(setup.write), context_(setup.write_context) {}

  [[nodiscard]] const std::string& name() const override { return name_; }
  void write(Bytes bytes) override {
    const int status = bytes.empty() ? 0 : write_(context_, bytes.data(), bytes.size());
    if (status == 0) return;
    throw Error(ErrorCode::Io, name_,
                fmt::format("the write function returned {}, so the recording has ended; what "
                            "it took before is readable",
                            status));
  }

 private:
  std::string name_;
  decltype(replay_recorder_setup::write) write_;
  void* context_;
};

std::span<const replay_entry> listOf(const replay_entry* entries, std::size_t count,
                                     const char* name) {
  return {count != 0 ? &given(entries, name) : nullptr, count};
}

std::int64_t intervalOf(std::int64_t given, std::int64_t usual) {
  if (given < REPLAY_NEVER) {
    throw Error(ErrorCode::BadInput,
                fmt::format("an interval cannot be {} ticks; use REPLAY_NEVER for none", given));
  }
  return given == REPLAY_NEVER ? 0 : given == 0 ? usual : given;
}

/// A flag may be a number too, and null leaves it unset.
bool flagOf(const Json& value) {
  if (value.is(Json::Type::Number)) return value.asUnsigned(1) != 0;
  return !value.is(Json::Type::Null) && value.asBool();
}

/// Null means none, as 0 does.
std::int64_t ticksOf(const Json& value) {
  return value.is(Json::Type::Null) ? 0 : value.asSigned(0, INT64_MAX / 4);
}

Compression compressionOf(const Json& value) {
  const std::string_view name = value.asString();
  if (name == "fast") return Compression::Fast;
  if (name == "max") return Compression::Max;
  if (name != "archive") value.failExpecting(R"("fast", "max" or "archive")");
  return Compression::Archive;
}

void setOption(RecorderOptions& options, const Json& value) {
  const std::string_view name = value.key();
  if (name == "overwrite") options.overwrite = flagOf(value);
  if (name == "compression") options.compression = compressionOf(value);
  if (name == "hash_bits") options.hashBits = value.asInteger<int>();
  if (name == "hash_interval") options.hashInterval = ticksOf(value);
  if (name == "keyframe_interval") options.keyframeInterval = ticksOf(value);
  if (name == "history" && !value.is(Json::Type::Null)) options.history = flagOf(value);
  if (name == "history_budget" && !value.is(Json::Type::Null))
    options.historyBudget = value.asSigned(0, INT64_MAX);
  if (name == "keep_last_ticks") options.keepLastTicks = ticksOf(value);
  if (name == "waits_for_keyframes") options.waitsForKeyframes = flagOf(value);
  if (name == "rollback_window") options.rollbackWindow = ticksOf(value);
  if (name == "keep_discarded_plays") options.keepsDiscardedPlays = flagOf(value);
  if (name == "recent_state_ticks") options.recentStateTicks = ticksOf(value);
  if (name == "recent_state_budget" && !value.is(Json::Type::Null))
    options.recentStateBudget = value.asSigned(0, INT64_MAX);
  if (name == "note_signals") options.notesSignals = flagOf(value);
  if (name == "note_system") options.notesSystem = flagOf(value);
}

}  // namespace

Header fromC(const replay_header& header) {
  Header own{.model = replay::fromC(header.info),
             .seed = header.seed,
             .config = textOf(header.config),
             .firstTick = {header.first_tick}};
  if (const replay_bytes& state = header.start_state; state.data != nullptr) {
    own.startState = toBuffer(bytesOf(state.data, state.size));
  }
  for (const replay_entry& each : listOf(header.metadata, header.metadata_count, "metadata")) {
    own.metadata[textOf(each.name)] = asText(bytesOf(each.data, each.size));
  }
  for (const replay_entry& each :
       listOf(header.attachments, header.attachment_count, "attachments")) {
    own.attachments.push_back({textOf(each.name), toBuffer(bytesOf(each.data, each.size))});
  }
  return own;
}

RecorderOptions fromC(const replay_recorder_options& options) {
  requireAbiVersion(options.abi_version, "the options");
  if (options.compression < REPLAY_COMPRESSION_FAST ||
      options.compression > REPLAY_COMPRESSION_ARCHIVE) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("there is no compression {}; use REPLAY_COMPRESSION_FAST, _MAX or _ARCHIVE",
                    options.compression));
  }
  const RecorderOptions usual;
  return {.compression = static_cast<Compression>(options.compression),
          .overwrite = options.overwrite != 0,
          .hashBits = options.hash_bits != 0 ? options.hash_bits : usual.hashBits,
          .hashInterval = intervalOf(options.hash_interval, usual.hashInterval),
          .keyframeInterval = intervalOf(options.keyframe_interval, usual.keyframeInterval),
          .history = options.history != 0 ? std::optional(options.history > 0) : std::nullopt,
          .keepLastTicks = options.keep_last_ticks,
          .waitsForKeyframes = options.waits_for_keyframes != 0};
}

RecorderOptions parseOptions(std::string_view json) try {
  JsonDocument document;
  RecorderOptions options;
  for (const Json& value :
       document.parse(json.empty() ? "{}" : json)
           .expectKeys({"overwrite", "compression", "hash_bits", "hash_interval",
                        "keyframe_interval", "history", "history_budget", "keep_last_ticks",
                        "waits_for_keyframes", "rollback_window", "keep_discarded_plays",
                        "recent_state_ticks", "recent_state_budget", "note_system",
                        "note_signals"})) {
    setOption(options, value);
  }
  return options;
} catch (const Error& error) {
  throw error.at("the recorder's options");
}

std::unique_ptr<Model> startGame(const replay_recorder_setup& setup, Header& header,
                                 RecorderOptions& options) {
  const std::shared_ptr<PluginTable> table = callersTable(setup.plugin);
  table->functions.create = nullptr;
  table->isRecorded = true;
  table->hasLateChannels = setup.has_late_channels != 0;
  std::unique_ptr<Model> game = importModel(table, setup.game);
  const bool canResume = table->functions.save != nullptr && table->functions.load != nullptr;
  if (!canResume && (header.startState || options.keepLastTicks != 0)) {
    throw Error(ErrorCode::Unsupported,
                "a start state and keep_last_ticks need a game that can save and load; give it a "
                "load, or leave them out");
  }
  startModel(*game, header);
  header.model = game->info();
  // A state that cannot be stored is best found now, before there is a file.
  viewOf(*game);
  if (void* spare = setup.spare_game) {
    options.createTwin = [table, spare] { return importModel(table, spare); };
  }
  options.fork = setup.fork;
  return game;
}

Recorder openRecorder(const std::string& path, const Header& header, RecorderOptions options,
                      const replay_recorder_setup& destination) {
  options.throwsOnFailure = false;
  const bool isFile = destination.write == nullptr;
  Recorder recorder =
      isFile ? Recorder(path, header, options)
             : Recorder(std::make_unique<CallbackOutput>(path, destination), header, options);
  if (const Error* failure = recorder.failure()) {
    if (isFile) throw Error(*failure);
    setLastError(failure->message());
  }
  if (const Error* cause = recorder.backlogCause()) setLastError(cause->message());
  return recorder;
}

}  // namespace replay::c
