#include "migrate/migrate.h"

#include <fmt/format.h>

#include "container/rollbacks.h"
#include "container/tick_buffer.h"
#include "core/normaliser.h"
#include "edit/filter_reader.h"
#include "sim/model_fit.h"
#include "sim/states.h"
#include "verify/verifier.h"

namespace replay {
namespace {

Renames parseRenames(const Json* section) {
  Renames renames;
  if (section == nullptr) return renames;
  for (const Json& entry : section->asObject()) {
    std::optional<std::string> name;
    if (!entry.is(Json::Type::Null)) name = entry.asString();
    if (name && (name->empty() || name->find('.') != std::string::npos)) {
      entry.failExpecting("the new name of the path's last part alone, or null");
    }
    if (!renames.emplace(entry.key(), name).second) entry.fail("given twice; keep one");
  }
  return renames;
}

bool needsConverting(const Schema& was, const Schema& now, const Renames& renames) {
  return !renames.empty() || schemaMisfit(was, now);
}

struct ModelFacts {
  ModelInfo info;
  bool hasOwnView = false;
};

ModelFacts factsOf(Model& model, const Header& header, const PlaybackOptions& options) {
  startModel(model, {.seed = header.seed, .config = header.config}, options.config);
  return {model.info(), model.view().has_value()};
}

class MigratedReader final : public FilterReader {
 public:
  MigratedReader(RecordReader& original, const ModelFacts& model, const MigrateOptions& options)
      : FilterReader(original), normalise_(model.info.commandSchema) {
    const ModelInfo was = header_.model;
    const Mapping& mapping = options.mapping;
    const char* part = "its commands";
    try {
      if (needsConverting(was.commandSchema, model.info.commandSchema, mapping.commands)) {
        commands_.emplace(was.commandSchema, model.info.commandSchema, mapping.commands,
                          options.allowLoss);
        discarded_.emplace(was.commandSchema, model.info.commandSchema, mapping.commands,
                           options.allowLoss);
        header_.model.commandSchema = model.info.commandSchema;
        converted_ = was.commandSchema != model.info.commandSchema;
      }
      part = "its start state";
      // A schema describes the view, so a save that is something else cannot be converted.
      if (header_.startState && model.hasOwnView && !mapping.state.empty()) {
        throw Error(ErrorCode::BadInput,
                    "the model's save is not its view, so the mapping's \"state\" cannot be "
                    "applied; leave that part out");
      }
      if (header_.startState && !model.hasOwnView &&
          needsConverting(was.stateSchema, model.info.stateSchema, mapping.state)) {
        state_.emplace(was.stateSchema, model.info.stateSchema, mapping.state, options.allowLoss);
        const std::optional<Bytes> state = (*state_)(*header_.startState);
        if (!state) throw Error(ErrorCode::Incompatible, "nothing is left of it; map more of it");
        converted_ = converted_ || !std::ranges::equal(*state, *header_.startState);
        header_.startState = toBuffer(*state);
        if (!state_->losses().empty()) firstLoss = header_.firstTick;
      }
    } catch (const Error& error) {
      throw error.at(part).in(name());
    }
  }

  const TickRecord* next() override {
    const TickRecord* record = original_.next();
    if (record == nullptr) return nullptr;
    commandCount_ += std::ssize(record->commands);
    if (!commands_ || (record->commands.empty() && !record->rollbacks)) return record;
    tick_.assignWithoutCommands(*record);
    for (std::size_t position = 0; position < record->commands.size(); ++position) {
      carry(*commands_, *record, position);
    }
    if (record->rollbacks && discarded_)
      carryDiscarded(*discarded_, *record->rollbacks, record->tick);
    if (!firstLoss && !commands_->losses().empty()) firstLoss = record->tick;
    return &tick_.record();
  }

  /// What was converted and lost in the ticks that have been read.
  [[nodiscard]] Migration tally() const {
    Migration result{
        .converted = converted_, .commands = commandCount_, .droppedCommands = dropped_};
    for (const auto* migrator : {&commands_, &state_}) {
      if (!*migrator) continue;
      const ValueMigrator& used = **migrator;
      result.losses.insert(result.losses.end(), used.losses().begin(), used.losses().end());
      result.unmatched.insert(result.unmatched.end(), used.unmatched().begin(),
                              used.unmatched().end());
    }
    if (!discarded_) return result;
    for (const auto& [what, count] : discarded_->losses())
      result.losses.emplace_back(what + " in discarded plays", count);
    return result;
  }

  std::optional<Tick> firstLoss;

 private:
  void carry(ValueMigrator& migrator, const TickRecord& record, std::size_t position) try {
    const Command& command = record.commands[position];
    const std::optional<Bytes> payload = migrator(command.payload);
    // Stored payloads are normalised, so only a normalised one can be compared with them.
    converted_ =
        converted_ || !payload || !std::ranges::equal(normalise_(*payload), command.payload);
    if (!payload) {
      ++dropped_;
      return;
    }
    tick_.addInPlaceOf({command.source, *payload}, record, position);
  } catch (const Error& error) {
    const std::vector<std::string>& typos = migrator.unmatched();
    const std::string hint =
        typos.empty() ? "" : fmt::format(" (the mapping's \"{}\" matches nothing)", typos.front());
    throw error.followedBy(hint).at(record.tick).in(name());
  }

  void carryDiscarded(ValueMigrator& migrator, Bytes entry, Tick tick) try {
    tick_.rollbacks = filterDiscarded(entry, tick, [&](DiscardedCommand& command) {
      const std::optional<Bytes> payload = migrator(command.payload);
      if (payload) command.payload = toBuffer(normalise_(*payload));
      return payload.has_value();
    });
    converted_ = converted_ || !std::ranges::equal(*tick_.rollbacks, entry);
  } catch (const Error& error) {
    throw error.at("a discarded play").at(tick).in(name());
  }

  Normaliser normalise_;
  std::optional<ValueMigrator> commands_;
  // A loss in a discarded play changes no outcome, so it must not count for `firstLoss`.
  std::optional<ValueMigrator> discarded_;
  std::optional<ValueMigrator> state_;
  TickBuffer tick_;
  bool converted_ = false;
  std::int64_t commandCount_ = 0;
  std::int64_t dropped_ = 0;
};

/// A replay without the records that may spell out a name which has changed since.
class WithoutOldNames final : public FilterReader {
 public:
  WithoutOldNames(RecordReader& original, bool renamesCommands, bool renamesState)
      : FilterReader(original), renamesCommands_(renamesCommands), renamesState_(renamesState) {}

  const TickRecord* next() override {
    const TickRecord* record = original_.next();
    if (record == nullptr) return nullptr;
    tick_.assign(*record);
    for (Rejection& rejection : tick_.rejections) {
      if (renamesCommands_) rejection.reason.clear();
    }
    if (renamesState_) {
      tick_.keyframe.reset();
      tick_.history.reset();
    }
    return &tick_.record();
  }

 private:
  bool renamesCommands_;
  bool renamesState_;
  TickBuffer tick_;
};

/// From `firstLoss` on, the game is given other commands, so it cannot reproduce the recording.
CheckResult differenceBefore(Tick firstLoss, RecordReader& reader, const Build& build,
                             const PlaybackOptions& playback) {
  const CheckResult found = recordedDifference(reader, *build.model.create(), playback);
  if (found.isOk() || found.failingTick >= firstLoss) return {};
  return {Verdict::Diverged,
          "the result does not reproduce the recording: " + found.cause +
              "; check the mapping or, if the game has changed too, " + Remedy::AcceptDivergence,
          found.failingTick};
}

}  // namespace

Mapping Mapping::parse(std::string_view text) {
  JsonDocument document;
  const Json& json = document.parse(text).expectKeys({"commands", "state"});
  return {parseRenames(json.find("commands")), parseRenames(json.find("state"))};
}

Migration migrate(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
                  const MigrateOptions& options, BlessOptions blessOptions,
                  const BlessHooks& hooks) {
  const ModelFacts model = factsOf(*build.model.create(), reader.header(), playback);
  MigratedReader migrated(reader, model, options);
  const auto copy = scratchCopyOf(migrated);
  Migration result = migrated.tally();
  blessOptions.alwaysWrite = blessOptions.alwaysWrite || result.converted;
  BlessHooks guarded = hooks;
  if (!blessOptions.acceptDivergence) {
    const bool renamesState = needsConverting(reader.header().model.stateSchema,
                                              model.info.stateSchema, options.mapping.state);
    guarded.objection = [&] {
      WithoutOldNames evidence(rewound(*copy), result.converted, renamesState);
      return differenceBefore(migrated.firstLoss.value_or(never), *scratchCopyOf(evidence), build,
                              playback);
    };
  }
  result.blessing = bless(*copy, build, playback, blessOptions, guarded);
  return result;
}

}  // namespace replay
