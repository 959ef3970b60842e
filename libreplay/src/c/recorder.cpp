#include "replay/recorder.h"

#include "abi/translation.h"
#include "calls.h"

using namespace replay;
using c::attempt;
using c::given;

struct replay_recorder {
  Recorder recorder;
  TickForC tick;
  std::vector<std::string> sources;
  // Kept apart until the next tick, since the one begun last points into `sources`.
  std::vector<std::string> joining;
};

namespace {

Recorder& recorderAt(replay_recorder* handle) { return given(handle, "recorder").recorder; }

}  // namespace

const char* replay_last_error() { return c::lastError.c_str(); }

replay_recorder* replay_recorder_open(const char* path, const replay_header* header,
                                      int overwrite) {
  return attempt<replay_recorder*>(nullptr, [&] {
    requireAbiVersion(given(header, "header").abi_version, "the header");
    Header own{.model = fromC(header->info),
               .seed = header->seed,
               .config = textOf(header->config),
               .firstTick = {header->first_tick}};
    if (const replay_bytes& state = header->start_state; state.data != nullptr) {
      own.startState = toBuffer(bytesOf(state.data, state.size));
    }
    return new replay_recorder{Recorder(&given(path, "path"), own, {.overwrite = overwrite != 0}),
                               TickForC(own.model.commandSchema)};
  });
}

int replay_recorder_add(replay_recorder* recorder, const char* source, const void* payload,
                        size_t size) {
  return attempt([&] {
    const SourceId id = recorderAt(recorder).source(&given(source, "source"));
    if (id == recorder->sources.size() + recorder->joining.size())
      recorder->joining.emplace_back(source);
    recorder->recorder.add(id, bytesOf(payload, size));
  });
}

const replay_tick* replay_recorder_begin_tick(replay_recorder* recorder, int64_t microseconds) {
  return attempt<const replay_tick*>(nullptr, [&] {
    if (microseconds > UINT32_MAX) {
      throw Error(ErrorCode::BadInput, "a tick cannot last over 71 minutes; give -1 for no length");
    }
    StepInput input{recorderAt(recorder).nextTick()};
    if (microseconds >= 0) input.microseconds = microseconds;
    input.commands = recorder->recorder.beginTick(input.microseconds);
    for (std::string& name : recorder->joining) recorder->sources.push_back(std::move(name));
    recorder->joining.clear();
    input.sources = recorder->sources;
    return recorder->tick(input);
  });
}

int replay_recorder_set_hash(replay_recorder* recorder, uint64_t hash) {
  return attempt([&] { recorderAt(recorder).setHash(hash); });
}

int replay_recorder_reject(replay_recorder* recorder, size_t command, const char* reason) {
  return attempt([&] { recorderAt(recorder).reject(command, textOf(reason)); });
}

int replay_recorder_mark(replay_recorder* recorder, const char* name, int by_game) {
  return attempt([&] { recorderAt(recorder).mark({textOf(name), by_game != 0}); });
}

int replay_recorder_wants_keyframe(const replay_recorder* recorder) {
  return attempt(-1, [&] { return given(recorder, "recorder").recorder.wantsKeyframe() ? 1 : 0; });
}

int replay_recorder_set_keyframe(replay_recorder* recorder, const void* save, size_t save_size,
                                 const void* view, size_t view_size) {
  return attempt([&] {
    Keyframe keyframe{toBuffer(bytesOf(save, save_size))};
    if (view != nullptr) keyframe.view = toBuffer(bytesOf(view, view_size));
    recorderAt(recorder).setKeyframe(std::move(keyframe));
  });
}

int replay_recorder_finish(replay_recorder* recorder) {
  return attempt([&] { recorderAt(recorder).finish(); });
}

void replay_recorder_close(replay_recorder* recorder) { delete recorder; }
