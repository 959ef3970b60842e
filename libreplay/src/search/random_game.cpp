#include "search/random_game.h"

#include "container/tick_buffer.h"
#include "core/normaliser.h"
#include "record/ai_players.h"
#include "search/command_maker.h"
#include "sim/model_fit.h"
#include "sim/states.h"
#include "verify/result.h"

namespace replay {
namespace {

/// Makes up each tick's commands as it is read, from the state that the model has by then.
class RandomGame final : public RecordReader {
 public:
  RandomGame(const GamePlan& plan, std::uint64_t seed, const Corpus& corpus, Model& model,
             const PlaybackOptions& options)
      : plan_(plan),
        corpus_(corpus),
        dice_(seed),
        model_(model),
        info_(model.info()),
        maker_(info_.commandSchema, dice_),
        normalise_(info_.commandSchema),
        inventOneIn_(std::uint64_t{1} << dice_.below(6)),
        mutateOneIn_(std::uint64_t{4} << dice_.below(6)),
        header_{.seed = dice_.below(1U << 31), .sources = plan.sources} {
    if (corpus.size > 0 && !dice_.oneIn(3)) {
      original_ = corpus.open(dice_.below(corpus.size));
      header_ = original_->header();
      name_ = original_->name();
      try {
        if (!options.forceModel) requireFit(header_.model, info_);
      } catch (const Error& error) {
        throw error.in(name_);
      }
    }
    header_.config = options.config.value_or(header_.config);
    header_.model = info_;
    sources_ = header_.sources;
  }

  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] std::span<const std::string> sources() const override { return sources_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  const TickRecord* next() override {
    if (played_ == 0 && !original_) setUpNewGame();
    const std::int64_t offset = played_++;
    return gather(header_.firstTick + offset, offset) ? &tick_.record() : nullptr;
  }

 private:
  void setUpNewGame() {
    learnFromCorpus();
    if (info_.commandSchema.encoding() == Schema::Encoding::Struct && dice_.oneIn(3)) return;
    std::vector<AiOptions> seats;
    seats.reserve(sources_.size());
    for (const std::string& source : sources_) seats.push_back({source, "", dice_.next()});
    ais_.emplace(model_, std::move(seats));
  }

  void learnFromCorpus() {
    if (corpus_.size == 0) return;
    const auto reader = corpus_.open(dice_.below(corpus_.size));
    if (schemaMisfit(reader->header().model.commandSchema, info_.commandSchema)) return;
    for (std::size_t learnt = 0; learnt < 200;) {
      const TickRecord* record = reader->next();
      if (record == nullptr) break;
      for (const Command& command : record->commands) maker_.learnCommand(command.payload);
      learnt += record->commands.size();
    }
  }

  /// Fills in the tick's commands. Returns false at the end of the game.
  bool gather(Tick tick, std::int64_t played) {
    constexpr std::int64_t learningInterval = 256;
    tick_.reset(tick);
    if (original_ ? !mutateNext() : played >= plan_.ticks) return false;
    if (played % learningInterval == 0) {
      if (const auto view = viewOf(model_)) maker_.learnState(info_.stateSchema, *view);
    }
    if (ais_)
      ais_->propose(tick, [&](SourceId seat, Bytes each) { addPerhapsMutated(seat, each); });
    if (sources_.empty() || !dice_.oneIn(inventOneIn_ * (original_ ? 8 : 1))) return true;
    for (std::uint64_t left = dice_.oneIn(4) ? 1 + dice_.below(4) : 1; left > 0; --left) {
      if (const auto payload = maker_.invent()) add(dice_.below(sources_.size()), *payload);
    }
    return true;
  }

  bool mutateNext() {
    const TickRecord* record = original_->next();
    if (record == nullptr) return false;
    tick_.joined.assign(record->joined.begin(), record->joined.end());
    sources_.insert(sources_.end(), record->joined.begin(), record->joined.end());
    tick_.microseconds = record->microseconds;
    for (const Command& command : record->commands)
      addPerhapsMutated(command.source, command.payload);
    return true;
  }

  void addPerhapsMutated(SourceId source, Bytes payload) {
    if (++seen_ < 64 || dice_.oneIn(8)) maker_.learnCommand(payload);
    if (!dice_.oneIn(mutateOneIn_)) {
      add(source, payload);
    } else if (dice_.oneIn(2)) {
      add(source, maker_.mutate(payload));
    } else if (dice_.oneIn(2)) {
      add(source, payload);
      add(dice_.below(sources_.size()), payload);
    }
  }

  // The model must be given the very bytes that the saved replay will give it.
  void add(SourceId source, Bytes payload) { tick_.addCommand(source, normalise_(payload)); }

  const GamePlan& plan_;
  const Corpus& corpus_;
  Dice dice_;
  Model& model_;
  ModelInfo info_;
  CommandMaker maker_;
  Normaliser normalise_;
  std::uint64_t inventOneIn_;
  std::uint64_t mutateOneIn_;
  Header header_;
  std::string name_ = "explore";
  Ending ending_;
  std::int64_t played_ = 0;
  std::unique_ptr<RecordReader> original_;  // The replay that is mutated, if any.
  std::optional<AiPlayers> ais_;
  std::vector<std::string> sources_;
  std::size_t seen_ = 0;
  TickBuffer tick_;
};

}  // namespace

PlayedGame playRandomGame(const GamePlan& plan, std::size_t number, const Corpus& corpus,
                          Model& model, const PlaybackOptions& options, Tick stopAt) {
  RandomGame commands(plan, plan.seed * 0x9e3779b97f4a7c15 + number, corpus, model, options);
  PlayedGame game{Script("explore", commands.header())};
  Simulation simulation(commands, model);
  try {
    simulation.start({.forceModel = true});
    while (game.failure.isOk()) {
      const Tick tick = simulation.tick() + 1;
      const TickRecord* record = tick == stopAt ? simulation.skip() : simulation.step(tick);
      if (record != nullptr) game.script.addTick(*record);
      if (record == nullptr || tick == stopAt) break;
      simulation.hash();  // A game may crash in it.
      const StepOutput& output = simulation.output();
      game.rejectedCommands += output.rejections.size();
      if (!output.brokenInvariant.empty())
        game.failure = brokenInvariantAt(tick, output.brokenInvariant);
    }
  } catch (...) {
    requirePlayable(game.failure = caughtModelFailure(simulation));
  }
  return game;
}

}  // namespace replay
