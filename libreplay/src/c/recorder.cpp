#include "replay/recorder.h"

#include <fmt/format.h>

#include <utility>

#include "abi/field_codecs.h"
#include "abi/protocol.h"
#include "abi/state_hasher.h"
#include "abi/translation.h"
#include "calls.h"
#include "container/scratch_bytes.h"
#include "core/error_from.h"
#include "recorder_setup.h"
#include "sim/system_notes.h"

using namespace replay;
using c::attempt;
using c::given;

struct replay_recorder {
  Recorder recorder;
  TickForC tick;
  Schema stateSchema;
  RecorderOptions options;
  std::unique_ptr<Model> game;  // Null in a loop of the caller's own.
  /// The first thing that the game's replay has lost. The recorder itself forgets some of those.
  std::optional<Error> loss;
  /// The first marker or attachment that was refused, and its tick.
  std::optional<std::pair<Error, Tick>> refusal;
  bool isCallingGame = false;
  bool isClosing = false;  // The game has called close, which takes effect once it returns.

  FieldCodecs codecs;
  Buffer packedFields;
  StateHasher hash;
  /// What set_state gave for the most recent tick. Any tick may turn out to be the last, which
  /// needs a keyframe.
  Buffer state;
  bool hasState = false;
  bool canLoad = false;
  bool hasKeyframe = false;

  void setKeyframe(std::optional<Bytes> save, std::optional<Bytes> view) {
    recorder.copyKeyframe(save, view);
    hasKeyframe = true;
  }
  void storeStateAsKeyframe() {
    canLoad ? setKeyframe(state, std::nullopt) : setKeyframe(std::nullopt, state);
  }
};

namespace {

Recorder& recorderAt(replay_recorder* handle) { return given(handle, "recorder").recorder; }

/// The status of a call that was valid. Any but 0 sets the last error. The calls that carry
/// commands keep working on a full disk, so this is how a game finds out.
int statusOf(const replay_recorder& handle, int whenLost) {
  const Error* loss = handle.recorder.failure();
  if (loss == nullptr && handle.loss) loss = &*handle.loss;
  if (loss == nullptr && handle.refusal) loss = &handle.refusal->first;
  const Error* cause = loss != nullptr ? loss : handle.recorder.backlogCause();
  if (cause == nullptr) return 0;
  c::setLastError(cause->message());
  return loss != nullptr ? whenLost : REPLAY_WAITING;
}

/// Runs `call`, which adds to the most recent tick.
template <typename Call>
int attemptAndReport(replay_recorder* handle, Call call) {
  return attempt(-1, [&] {
    Recorder& recorder = recorderAt(handle);
    try {
      call(recorder);
    } catch (const Error& error) {
      if (handle->game == nullptr) throw;
      if (!handle->refusal) handle->refusal.emplace(error, recorder.nextTick() - 1);
    }
    return statusOf(*handle, -1);
  });
}

/// Runs `call`, which may call the game and returns a status.
template <typename Call>
int attemptWithGame(replay_recorder* handle, Call call) {
  if (handle != nullptr && std::exchange(handle->isCallingGame, true)) {
    c::setLastError(
        "the recorder is in the middle of a tick; call this once its step has returned");
    return -1;
  }
  const int status = attempt(-1, [&] { return call(recorderAt(handle)); });
  if (handle != nullptr) handle->isCallingGame = false;
  if (handle != nullptr && handle->isClosing) delete handle;
  return status;
}

std::optional<std::uint32_t> tickLengthOf(std::int64_t microseconds) {
  if (microseconds > UINT32_MAX) {
    throw Error(ErrorCode::BadInput, "a tick cannot last over 71 minutes; give -1 for no length");
  }
  return microseconds >= 0 ? std::optional<std::uint32_t>(microseconds) : std::nullopt;
}

replay_recorder* createHandle(const char* path, const replay_recorder_setup& setup,
                              RecorderOptions options) {
  const std::string name = &given(path, "path");
  Header header = c::fromC(setup.header);
  std::unique_ptr<Model> game =
      setup.plugin != nullptr ? c::startGame(setup, header, options) : nullptr;
  // The recorder itself would name the build of this shared library, and not the game's.
  if (std::exchange(options.notesSystem, false))
    noteSystem(header, game ? reinterpret_cast<const void*>(setup.plugin->step) : nullptr);
  const Schema& schema = header.model.commandSchema;
  Recorder recorder = c::openRecorder(name, header, options, setup);
  if (game) recorder.prepare(*game);
  return new replay_recorder{std::move(recorder), TickForC(schema), header.model.stateSchema,
                             options, std::move(game)};
}

}  // namespace

replay_recorder* replay_recorder_start(const char* path, const replay_recorder_setup* setup) {
  return attempt<replay_recorder*>(nullptr, [&] {
    requireAbiVersion(given(setup, "setup").header.abi_version, "the setup's header");
    return createHandle(path, *setup, c::parseOptions(textOf(setup->options)));
  });
}

replay_recorder* replay_recorder_open_with(const char* path, const replay_header* header,
                                           const replay_recorder_options* options) {
  return attempt<replay_recorder*>(nullptr, [&] {
    const RecorderOptions settings = c::fromC(given(options, "options"));
    requireAbiVersion(given(header, "header").abi_version, "the header");
    return createHandle(
        path, {.header = *header, .write = options->write, .write_context = options->write_context},
        settings);
  });
}

int replay_recorder_add(replay_recorder* recorder, const char* source, const void* payload,
                        size_t size) {
  return attempt(
      [&] { recorderAt(recorder).add(&given(source, "source"), bytesOf(payload, size)); });
}

int replay_recorder_step(replay_recorder* recorder, int64_t microseconds) {
  return attemptWithGame(recorder, [&](Recorder& own) {
    own.step(given(recorder->game.get(), "the setup's plugin"), tickLengthOf(microseconds));
    if (!recorder->loss && own.failure() != nullptr) recorder->loss = *own.failure();
    return statusOf(*recorder, REPLAY_LOST);
  });
}

const replay_tick* replay_recorder_begin_tick(replay_recorder* recorder, int64_t microseconds) {
  return attempt<const replay_tick*>(nullptr, [&] {
    StepInput input{.tick = recorderAt(recorder).nextTick(),
                    .microseconds = tickLengthOf(microseconds)};
    if (recorder->game) throw Error(ErrorCode::BadInput, "the recorder has a game; call step");
    input.commands = recorder->recorder.beginTick(input.microseconds);
    recorder->hasState = recorder->hasKeyframe = false;
    input.sources = recorder->recorder.sources();
    if (const Error* failure = recorder->recorder.failure()) c::setLastError(failure->message());
    return recorder->tick(input);
  });
}

int replay_recorder_set_state(replay_recorder* recorder, const void* state, size_t size,
                              int can_load) {
  return attemptAndReport(recorder, [&](Recorder& own) {
    const Bytes bytes = bytesOf(state, size);
    std::uint64_t hash = 0;
    try {
      hash = recorder->hash(recorder->stateSchema, bytes);
    } catch (const Error& error) {
      throw error.at(fmt::format("the state at tick {}", own.nextTick().value - 1));
    }
    own.setHash(hash);
    copyInto(recorder->state, bytes);
    recorder->hasState = true;
    recorder->canLoad = can_load != 0;
    recorder->options.history == true ? own.setView(bytes) : own.offerView(bytes);
    if (recorder->hasKeyframe || own.wantsKeyframe()) recorder->storeStateAsKeyframe();
  });
}

int replay_recorder_set_fields(replay_recorder* recorder, const replay_type* type,
                               const void* state, int can_load) {
  const int status = attempt([&] {
    requireSchemaForFields(given(recorder, "recorder").stateSchema);
    recorder->codecs[type].pack(state, recorder->packedFields);
  });
  if (status != 0) return status;
  const Buffer& packed = recorder->packedFields;
  return replay_recorder_set_state(recorder, packed.data(), packed.size(), can_load);
}

int replay_recorder_add_fields(replay_recorder* recorder, const char* source,
                               const replay_type* type, const void* command) {
  return attempt(-1, [&] {
    const std::string json = given(recorder, "recorder").codecs[type].toJson(command);
    return replay_recorder_add(recorder, source, json.data(), json.size());
  });
}

int replay_recorder_wants_state(const replay_recorder* recorder) {
  return attempt(-1, [&] {
    const Recorder& own = given(recorder, "recorder").recorder;
    const std::int64_t interval = recorder->options.hashInterval;
    const bool isHashDue = interval != 0 && own.nextTick().value % interval == 0;
    const bool wantsView =
        recorder->options.history == true || recorder->options.recentStateTicks > 0;
    return isHashDue || wantsView || own.wantsKeyframe() ? 1 : 0;
  });
}

int replay_recorder_set_hash(replay_recorder* recorder, uint64_t hash) {
  return attemptAndReport(recorder, [&](Recorder& own) { own.setHash(hash); });
}

int replay_recorder_reject(replay_recorder* recorder, size_t command, const char* reason) {
  return attemptAndReport(recorder, [&](Recorder& own) { own.reject(command, textOf(reason)); });
}

int replay_recorder_mark(replay_recorder* recorder, const char* name, int by_game) {
  return attemptAndReport(recorder, [&](Recorder& own) { own.mark({textOf(name), by_game != 0}); });
}

int replay_recorder_wants_keyframe(const replay_recorder* recorder) {
  return attempt(-1, [&] { return given(recorder, "recorder").recorder.wantsKeyframe() ? 1 : 0; });
}

int replay_recorder_hash_channel(replay_recorder* recorder, const char* channel, const void* hash,
                                 size_t size) {
  return attemptAndReport(
      recorder, [&](Recorder& own) { own.addHash(textOf(channel), bytesOf(hash, size)); });
}

int replay_recorder_attach(replay_recorder* recorder, const char* name, const void* data,
                           size_t size) {
  return attemptAndReport(recorder, [&](Recorder& own) {
    own.attach({&given(name, "name"), toBuffer(bytesOf(data, size))});
  });
}

int replay_recorder_set_view(replay_recorder* recorder, const void* view, size_t size) {
  return attemptAndReport(recorder, [&](Recorder& own) { own.setView(bytesOf(view, size)); });
}

int replay_recorder_set_keyframe(replay_recorder* recorder, const void* save, size_t save_size,
                                 const void* view, size_t view_size) {
  return attemptAndReport(recorder, [&](Recorder&) {
    const auto ifGiven = [](const void* data, std::size_t size) {
      const Bytes bytes = bytesOf(data, size);
      return data != nullptr ? std::optional(bytes) : std::nullopt;
    };
    recorder->setKeyframe(ifGiven(save, save_size), ifGiven(view, view_size));
  });
}

int replay_recorder_note_crash(replay_recorder* recorder, const char* kind, const char* type,
                               const char* message, const char* stack) {
  return attempt([&] {
    const bool isException = textOf(kind) == "exception";
    if (!isException && textOf(kind) != "error")
      throw Error(ErrorCode::BadInput, R"(a crash has no such kind; use "exception" or "error")");
    JsonDocument frames;
    recorderAt(recorder).noteCrash(
        {.kind = isException ? Crash::Kind::Exception : Crash::Kind::Error,
         .type = textOf(type),
         .message = textOf(message),
         .stack = protocol::readStack(frames.tryParse(textOf(stack)))});
  });
}

void replay_recorder_note_signal(replay_recorder* recorder, int signal_number) {
  if (recorder != nullptr) recorder->recorder.noteSignal(signal_number);
}

int replay_recorder_rewind(replay_recorder* recorder, int64_t tick) {
  return attemptWithGame(recorder, [&](Recorder& own) {
    const bool takesBack = tick < own.nextTick().value;
    const bool isStillFailure = recorder->loss && own.failure() != nullptr &&
                                recorder->loss->message().text == own.failure()->message().text;
    own.rewind({tick});
    if (takesBack) recorder->hasState = false;
    // What a discarded play has lost is no loss to the replay.
    if (isStillFailure && own.failure() == nullptr) recorder->loss.reset();
    if (recorder->refusal && recorder->refusal->second.value >= tick) recorder->refusal.reset();
    return 0;
  });
}

int replay_recorder_confirm(replay_recorder* recorder, int64_t tick) {
  return attempt([&] { recorderAt(recorder).confirm({tick}); });
}

int64_t replay_recorder_ticks_left_out(const replay_recorder* recorder) {
  return attempt<int64_t>(-1, [&] { return given(recorder, "recorder").recorder.ticksLeftOut(); });
}

int replay_recorder_report_desync(replay_recorder* recorder, int64_t tick) {
  return attemptWithGame(recorder, [&](Recorder& own) {
    const std::optional<Error> lack = own.reportDesync({tick});
    if (lack) c::setLastError(lack->message());
    return lack ? REPLAY_LOST : 0;
  });
}

int replay_recorder_finish(replay_recorder* recorder) {
  return attemptWithGame(recorder, [&](Recorder& own) {
    // A state that is too large for a keyframe must not leave the replay unfinished.
    const std::optional<Error> keyframeError = errorFrom([&] {
      if (recorder->hasState && !recorder->hasKeyframe) recorder->storeStateAsKeyframe();
    });
    recorder->game ? own.finish(*recorder->game) : own.finish();
    if (keyframeError) throw Error(*keyframeError);
    return statusOf(*recorder, -1);
  });
}

void replay_recorder_close(replay_recorder* recorder) {
  if (recorder != nullptr && recorder->isCallingGame) {
    recorder->isClosing = true;
  } else {
    delete recorder;
  }
}
