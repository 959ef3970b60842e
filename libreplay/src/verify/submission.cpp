#include "verify/submission.h"

#include <fmt/format.h>

#include "core/compare.h"
#include "core/packed.h"
#include "core/text.h"
#include "core/work.h"
#include "replay/error.h"
#include "sim/model_fit.h"

namespace replay {
namespace {

void requireEqualPart(const char* part, std::string_view theirs, std::string_view ours) {
  if (theirs == ours) return;
  throw RefusedPart{part,
                    fmt::format("its {} is \"{}\", not \"{}\"", part, excerptOf(theirs), ours)};
}

std::string_view configOrDefault(const std::string& config) {
  return config.empty() ? "{}" : std::string_view(config);
}

/// One state may be packed in one file, and JSON text in another.
bool isSameSave(const Schema& schema, Bytes theirs, Bytes ours) try {
  if (!schema.isJson()) return asText(theirs) == asText(ours);
  JsonWriter theirText;
  JsonWriter ourText;
  return equalAsJson(asText(packed::forLoading(schema, theirs, theirText)),
                     asText(packed::forLoading(schema, ours, ourText)));
} catch (const Error&) {
  return false;
}

}  // namespace

std::string excerptOf(std::string_view text) {
  constexpr std::size_t mostBytes = 200;
  return std::string(startOf(text, mostBytes)) + (text.size() > mostBytes ? "..." : "");
}

Submission::Submission(RecordReader& original, const ModelInfo& model,
                       const RefereeOptions& options)
    : FilterReader(original), options_(options), normalise_(original.header().model.commandSchema) {
  const Header& claimed = original.header();
  header_ = {.model = model,
             .seed = options.seed.value_or(claimed.seed),
             .config = options.config,
             .firstTick = options.firstTick,
             .startState = options.startState,
             .sources = claimed.sources};
  requireGame(model);
  requireStart();
  requireSources(claimed.sources, std::nullopt);
  // This only saves time. A file may lie about its length, so the ticks are counted too.
  requireTicks(original.tickCount().value_or(0));
}

void Submission::requireGame(const ModelInfo& model) const {
  const ModelInfo& claimed = original_.header().model;
  // A script need not name its game.
  if (!claimed.name.empty()) requireEqualPart("model", claimed.name, model.name);
  if (!claimed.name.empty() || !claimed.content.empty())
    requireEqualPart("content", claimed.content, model.content);
  if (const auto misfit = schemaMisfit(claimed.commandSchema, model.commandSchema))
    throw RefusedPart{"commandSchema", "its commands are not the game's: " + excerptOf(*misfit)};
}

void Submission::requireStart() const {
  const Header& claimed = original_.header();
  if (claimed.seed != header_.seed)
    throw RefusedPart{"seed", fmt::format("its seed is {}, not {}", claimed.seed, header_.seed)};
  if (!equalAsJson(configOrDefault(claimed.config), configOrDefault(header_.config))) {
    throw RefusedPart{
        "config",
        fmt::format("its config is {}, not {}", excerptOf(configOrDefault(claimed.config)),
                    header_.config.empty() ? "the default" : excerptOf(header_.config))};
  }
  const auto refuseStart = [](std::string cause) { throw RefusedPart{"start", std::move(cause)}; };
  if (claimed.startUnknown) refuseStart("it starts in the middle of a game");
  if (claimed.startState && !header_.startState)
    refuseStart("it starts from a saved state, not from a new game");
  if (header_.startState &&
      !(claimed.startState &&
        isSameSave(header_.model.stateSchema, *claimed.startState, *header_.startState))) {
    refuseStart("it does not start from the given saved state");
  }
  if (claimed.firstTick != header_.firstTick) {
    refuseStart(fmt::format("it starts at tick {}, not {}", claimed.firstTick.value,
                            header_.firstTick.value));
  }
}

void Submission::requireSources(std::span<const std::string> names,
                                std::optional<Tick> tick) const {
  if (options_.sources.empty()) return;
  for (const std::string& name : names) {
    if (std::ranges::count(options_.sources, name) > 0) continue;
    throw RefusedPart{"source", fmt::format("\"{}\" is not one of the players", excerptOf(name)),
                      tick};
  }
}

void Submission::requireTicks(std::int64_t count) const {
  if (count <= options_.maxTicks) return;
  throw RefusedPart{"ticks", "it has more than " + counted(options_.maxTicks, "tick")};
}

void Submission::requireTickRate(TickRate rate) const {
  const TickRate claimed = original_.header().model.tickRate;
  if (claimed.ticks == 0 || rate.ticks == 0 || isSameRate(claimed, rate)) return;
  throw RefusedPart{"tickRate", fmt::format("its tick rate is {}/{}, not {}/{}", claimed.ticks,
                                            claimed.seconds, rate.ticks, rate.seconds)};
}

const TickRecord* Submission::next() {
  const TickRecord* record = ahead_ ? *ahead_ : original_.next();
  if (record == nullptr) return nullptr;
  requireTicks(record->tick - header_.firstTick + 1);
  requireSources(record->joined, record->tick);
  // A length of the player's choosing could slow the game down, or jump through a wall.
  if (record->microseconds)
    throw RefusedPart{"tickLength", "it sets the length of a tick", record->tick};
  commands_ += std::ssize(record->commands);
  if (commands_ > options_.maxCommands)
    throw RefusedPart{"commands", "it has more than " + counted(options_.maxCommands, "command")};

  tick_.reset(record->tick);
  tick_.joined.assign(record->joined.begin(), record->joined.end());
  try {
    // Normalising drops any bytes that the file's schema does not show to a person.
    for (const Command& command : record->commands) {
      const Bytes payload = normalise_(command.payload);
      work::require(payloadBytes_ += payload.size(), record->workLimit, "its commands");
      tick_.addCommand(command.source, payload);
    }
  } catch (const Error& error) {
    if (work::isRefusal(error)) throw error.at(record->tick).in(name());
    throw RefusedPart{"command", "a command is not valid: " + excerptOf(error.what()),
                      record->tick};
  }
  for (const Hash& hash : record->hashes) {
    if (hash.channel.empty()) tick_.addHash(hash);
  }
  sourceCount_ = original_.sources().size();
  if (const TickRecord* following = ahead_.emplace(original_.next())) {
    const auto isOwn = [](const Hash& hash) { return hash.channel.empty() && hash.span <= 1; };
    if (std::ranges::any_of(following->hashes, isOwn)) lastOwnHash_ = following->tick;
  }
  return &tick_.record();
}

}  // namespace replay
