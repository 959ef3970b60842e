// The plug-in's side of REPLAY_PLUGIN: C functions around a Model.

#include "abi/entry_points.h"
#include "abi/guard.h"
#include "abi/protocol.h"
#include "abi/source_names.h"
#include "abi/trace_marks.h"
#include "abi/translation.h"
#include "core/picture_json.h"
#include "os/stacks.h"
#include "replay/plugin.h"

namespace replay::detail {
namespace {

struct Game {
  std::unique_ptr<Model> model;
  InfoForC info;
  SourceNames sources;
  std::vector<Command> commands;
  StepOutput output;
  Buffer spare;
};

Game& gameAt(void* game) { return *static_cast<Game*>(game); }

template <typename Work>
void guarded(replay_host* host, const Work& work) {
  markForTracer<TraceMark::OwnCode>();
  if (const auto failure = failureOf([&] { os::callGame(work); }))
    host->fail(host, failure->c_str());
}

void start(void* game, std::uint64_t seed, const char* config, replay_host* host) {
  guarded(host,
          [&] { callGame(&Model::start, *gameAt(game).model, seed, std::string_view(config)); });
}

void report(const StepOutput& output, replay_host* host) {
  for (const Rejection& each : output.rejections) {
    host->reject(host, each.command, each.reason.c_str());
  }
  for (const std::string& marker : output.markers) host->mark(host, marker.c_str());
  for (const SavedGame& each : output.savedGames) {
    host->save_game(host, each.slot.c_str(), each.save.data(), each.save.size());
  }
  for (const ChannelHash& each : output.hashes) {
    host->hash_channel(host, each.channel.c_str(), each.value.data(), each.value.size());
  }
  if (!output.brokenInvariant.empty()) host->break_invariant(host, output.brokenInvariant.c_str());
}

void step(void* handle, const replay_tick* tick, replay_host* host) {
  guarded(host, [&] {
    Game& game = gameAt(handle);
    game.commands.clear();
    for (const replay_command& command : std::span(tick->commands, tick->command_count)) {
      game.commands.push_back(
          {game.sources.idOf(command.source), bytesOf(command.payload, command.size)});
    }
    StepInput input{{tick->number}, game.commands, game.sources.names()};
    if (tick->microseconds >= 0) input.microseconds = tick->microseconds;
    game.output.clear();
    callGame(&Model::step, *game.model, input, game.output);
    report(game.output, host);
  });
}

std::uint64_t hash(void* game, replay_host* host) {
  std::uint64_t value = 0;
  guarded(host, [&] { value = gameAt(game).model->hash(); });
  return value;
}

void giveThrownStack(replay_host* host) {
  // If this fails, the failure that it is about has only no stack.
  failureOf([&] {
    JsonWriter answer;
    protocol::writeStack(answer.beginObject(), os::thrownStack());
    answer.endObject();
    host->write(host, answer.text().data(), answer.text().size());
  });
}

void call(void* game, const char* name, const char* arguments, replay_host* host) {
  if (name == protocol::takeStackCall) return giveThrownStack(host);
  guarded(host, [&] {
    Model& model = *gameAt(game).model;
    const std::optional<std::string> result =
        name == entryPointsCall ? EntryPoints::of(model).toJson() : model.call(name, arguments);
    if (result) host->write(host, result->data(), result->size());
  });
}

void describe(void* game, replay_info* info, replay_host* host) {
  replay_set_call(host, call);
  guarded(host, [&] { *info = gameAt(game).info(gameAt(game).model->info()); });
}

template <std::optional<Bytes> (Model::*get)(Buffer&)>
void writeState(void* game, replay_host* host) {
  guarded(host, [&] {
    if (const auto state = (*gameAt(game).model.*get)(gameAt(game).spare)) {
      host->write(host, state->data(), state->size());
    }
  });
}

int load(void* game, const void* save, std::size_t size, replay_host* host) {
  bool loaded = false;
  guarded(host, [&] { loaded = gameAt(game).model->load(bytesOf(save, size)); });
  return loaded ? 1 : 0;
}

void drawPicture(void* game, replay_host* host) {
  guarded(host, [&] {
    std::optional<Picture> picture = gameAt(game).model->drawPicture();
    if (!picture) return;
    checkPicture(*picture);
    const Picture::Image image = std::exchange(picture->image, {});
    if (!image.rgb.empty()) host->set_image(host, image.width, image.height, image.rgb.data());
    JsonWriter json;
    writePicture(json, *picture);
    host->write(host, json.text().data(), json.text().size());
  });
}

void* createAi(void* game, const char* source, const char* style, std::uint64_t seed,
               replay_host* host) {
  std::unique_ptr<Ai> player;
  guarded(host, [&] { player = gameAt(game).model->createAi({source, style, seed}); });
  return player.release();
}

void propose(void* player, std::int64_t tick, replay_host* host) {
  guarded(host, [&] {
    std::vector<Buffer> payloads;
    static_cast<Ai*>(player)->propose({tick}, payloads);
    for (const Buffer& payload : payloads) host->write(host, payload.data(), payload.size());
  });
}

}  // namespace

void* createGame(const ModelFactory& factory, replay_host* host) noexcept {
  std::unique_ptr<Game> game;
  guarded(host, [&] { game = std::make_unique<Game>(Game{factory.create()}); });
  return game.release();
}

replay_plugin pluginTable(void* (*create)(replay_host*), bool sharesProcess, bool isDescribed) {
  return {.abi_version = REPLAY_ABI_VERSION,
          .has_globals = sharesProcess ? 0U : 1U,
          .start = start,
          .step = step,
          .hash = isDescribed ? nullptr : hash,
          .describe = describe,
          .create = create,
          .destroy = [](void* game) { delete &gameAt(game); },
          .save = writeState<&Model::saveIn>,
          .load = load,
          .view = writeState<&Model::viewIn>,
          .create_ai = createAi,
          .propose = propose,
          .destroy_ai = [](void* player) { delete static_cast<Ai*>(player); },
          .loads_exactly = [](void* game) { return gameAt(game).model->loadsExactly() ? 1 : 0; },
          .draw_picture = drawPicture};
}

}  // namespace replay::detail
