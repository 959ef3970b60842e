#include "check/random_game.h"

#include "check/command_maker.h"
#include "check/watched_model.h"
#include "core/normaliser.h"
#include "sim/model_fit.h"
#include "sim/states.h"

namespace replay {
namespace {

class RandomGame {
 public:
  RandomGame(const GamePlan& plan, std::uint64_t seed, Pulse& pulse)
      : plan_(plan),
        pulse_(pulse),
        dice_(seed),
        model_(createWatched(plan.model, pulse)),
        info_(model_->info()),
        maker_(info_.commandSchema, dice_),
        normalise_(info_.commandSchema),
        inventOneIn_(std::uint64_t{1} << dice_.below(6)),
        mutateOneIn_(std::uint64_t{4} << dice_.below(6)) {}

  PlayedGame play(Tick stopAt) {
    const Header header = start();
    PlayedGame game{Script("explore", header)};
    sources_ = header.sources;
    StepOutput output;
    for (Tick tick = header.firstTick; gather(tick, tick - header.firstTick); ++tick) {
      const TickRecord& record = tick_.record();
      game.script.addTick(record);
      if (tick == stopAt) break;
      output.clear();
      model_->step({tick, record.commands, sources_, record.microseconds}, output);
      static_cast<void>(model_->hash());
      if (output.brokenInvariant.empty()) continue;
      game.finding = {Verdict::Failed, output.brokenInvariant, tick};
      break;
    }
    return game;
  }

 private:
  Header start() {
    Header header{.seed = dice_.below(1U << 31), .sources = plan_.sources};
    if (!plan_.corpus.empty() && !dice_.oneIn(3)) {
      original_ = dice_.pick(plan_.corpus)();
      header = original_->header();
    }
    header.config = plan_.playback.config.value_or(header.config);
    try {
      if (original_ && !plan_.playback.forceModel) requireFit(header.model, info_);
      startModel(*model_, header);
    } catch (const Error& error) {
      throw original_ ? error.at(original_->name()) : error;
    }
    header.model = info_;
    if (original_) return header;
    learnFromCorpus();
    if (info_.commandSchema.encoding() == Schema::Encoding::Struct && dice_.oneIn(3)) return header;
    for (const std::string& source : header.sources) {
      auto player = model_->createAi({.source = source, .seed = dice_.next()});
      if (player != nullptr) players_.push_back(std::move(player));
    }
    return header;
  }

  void learnFromCorpus() {
    if (plan_.corpus.empty()) return;
    const auto reader = dice_.pick(plan_.corpus)();
    if (schemaMisfit(reader->header().model.commandSchema, info_.commandSchema)) return;
    for (std::size_t learnt = 0; learnt < 200;) {
      const TickRecord* record = reader->next();
      if (record == nullptr) break;
      for (const Command& command : record->commands) maker_.learnCommand(command.payload);
      learnt += record->commands.size();
    }
  }

  /// False at the end of the game.
  bool gather(Tick tick, std::int64_t played) {
    constexpr std::int64_t learningInterval = 256;
    tick_.reset(tick);
    if (original_ ? !mutateNext() : played >= plan_.ticks) return false;
    if (played % learningInterval == 0) {
      if (const auto view = viewOf(*model_)) maker_.learnState(info_.stateSchema, *view);
    }
    for (SourceId source = 0; source < players_.size(); ++source) {
      proposals_.clear();
      pulse_.enter();
      players_[source]->propose(tick, proposals_);
      pulse_.leave();
      for (const Buffer& payload : proposals_) addPerhapsMutated(source, payload);
    }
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
  Pulse& pulse_;
  Dice dice_;
  std::unique_ptr<Model> model_;
  ModelInfo info_;
  CommandMaker maker_;
  Normaliser normalise_;
  std::uint64_t inventOneIn_;
  std::uint64_t mutateOneIn_;
  std::unique_ptr<RecordReader> original_;
  std::vector<std::unique_ptr<Ai>> players_;
  std::vector<std::string> sources_;
  std::vector<Buffer> proposals_;
  std::size_t seen_ = 0;
  TickBuffer tick_;
};

}  // namespace

PlayedGame playRandomGame(const GamePlan& plan, std::uint64_t seed, Pulse& pulse, Tick stopAt) {
  return RandomGame(plan, seed, pulse).play(stopAt);
}

}  // namespace replay
