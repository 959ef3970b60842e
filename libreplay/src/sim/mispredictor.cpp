#include "sim/mispredictor.h"

#include <algorithm>
#include <deque>
#include <map>
#include <random>

#include "container/rollbacks.h"
#include "container/tick_buffer.h"
#include "core/kind_finder.h"
#include "core/limits.h"

namespace replay {
namespace {

using Commands = std::vector<Command>;

/// The standard fixes this engine's numbers, but not those of its distributions.
class Dice {
 public:
  std::size_t below(std::size_t count) { return engine_() % count; }

 private:
  std::mt19937_64 engine_;
};

/// Samples of each kind of command. The kinds take turns, so a rare one is borrowed as often as a
/// common one.
class CommandSamples {
 public:
  explicit CommandSamples(const Schema& schema) : kindOf_(schema), isJson_(schema.isJson()) {}

  /// Returns whether few commands like it have been seen.
  bool add(const Command& command, Dice& dice) {
    constexpr std::size_t mostKinds = 256;
    constexpr std::size_t mostOfKind = 32;
    constexpr std::size_t mostBytes = 1 << 14;
    setKey(command.payload);
    auto found = kinds_.find(key_);
    if (found == kinds_.end()) {
      if (kinds_.size() == mostKinds) return false;
      found = kinds_.emplace(key_, Kind()).first;
    }
    Kind& kind = found->second;
    const bool isRare = ++kind.count <= mostOfKind / 2;
    const bool isFull = kind.samples.size() == mostOfKind;
    const auto isSame = [&](const Sample& sample) {
      return std::ranges::equal(sample.payload, command.payload);
    };
    if ((isFull && dice.below(8) != 0) || std::ranges::any_of(kind.samples, isSame) ||
        (command.payload.size() > mostBytes && !kind.samples.empty()))
      return isRare;
    if (kind.samples.empty()) turns_.push_front(&kind);
    // Later commands name what exists later, so half of the samples are renewed.
    Sample& sample = isFull ? kind.samples[mostOfKind / 2 + dice.below(mostOfKind / 2)]
                            : kind.samples.emplace_back();
    sample = {command.source, toBuffer(command.payload)};
    return !isFull;
  }

  /// The result lasts until the next add().
  std::optional<Command> next(Dice& dice) {
    if (turns_.empty()) return std::nullopt;
    turns_.push_back(turns_.front());
    turns_.pop_front();
    const std::vector<Sample>& samples = turns_.back()->samples;
    const Sample& sample = samples[dice.below(samples.size())];
    return Command{sample.source, sample.payload};
  }

  /// Another payload of the same kind, if there is one. It lasts until the next add().
  Bytes otherLike(Bytes payload, Dice& dice) {
    setKey(payload);
    const auto kind = kinds_.find(key_);
    if (kind == kinds_.end()) return payload;
    const std::vector<Sample>& samples = kind->second.samples;
    const std::size_t index = dice.below(samples.size());
    const bool isSame = std::ranges::equal(samples[index].payload, payload);
    return samples[(index + (isSame ? 1 : 0)) % samples.size()].payload;
  }

 private:
  struct Sample {
    SourceId source = 0;
    Buffer payload;
  };
  struct Kind {
    std::size_t count = 0;
    std::vector<Sample> samples;
  };

  /// JSON with no "type" often has its kind as its first key.
  void setKey(Bytes payload) {
    key_ = kindOf_(payload);
    const std::string_view text = asText(payload).substr(0, 64);
    if (isJson_ && text.starts_with('{')) key_ += text.substr(0, text.find(':'));
  }

  KindFinder kindOf_;
  bool isJson_;
  std::string key_;
  std::map<std::string, Kind> kinds_;
  std::deque<Kind*> turns_;
};

class Mispredictor final : public RecordReader {
 public:
  Mispredictor(RecordReader& reader, const PlaybackOptions& options)
      : reader_(reader),
        depth_(std::clamp<std::int64_t>(options.rollbackDepth, 1, limits::rollbackWindow)),
        sourceCount_(reader.sources().size()),
        samples_(reader.header().model.commandSchema) {
    if (options.guesses.repeats) guesses_.insert(guesses_.end(), 2, Guess::Repeat);
    if (options.guesses.drops) guesses_.push_back(Guess::Drop);
    if (options.guesses.borrows)
      guesses_.insert(guesses_.end(), {Guess::Shift, Guess::Sample, Guess::Sample, Guess::Vary});
  }

  [[nodiscard]] const std::string& name() const override { return reader_.name(); }
  [[nodiscard]] const Header& header() const override { return reader_.header(); }
  [[nodiscard]] const Ending& ending() const override { return reader_.ending(); }
  [[nodiscard]] std::span<const std::string> sources() const override {
    return reader_.sources().first(sourceCount_);
  }

  const TickRecord* next() override {
    if (position_ > 0 && !ahead_.empty()) leaveTick();
    readAhead();
    if (ahead_.empty()) return nullptr;
    record_ = *ahead_.front().record;
    sourceCount_ += record_.joined.size();
    plays_ = {.isPredicted = isPredicted(record_)};
    guesses_.empty() ? playTrueCommands() : mispredict();
    ++position_;
    entry_ = plays_.encode(record_.tick);
    record_.rollbacks = entry_.empty() ? std::nullopt : std::optional<Bytes>(entry_);
    return &record_;
  }

 private:
  /// The last three borrow: a whole tick, a sample, or the same kinds with other values.
  enum class Guess { Repeat, Drop, Shift, Sample, Vary };
  struct TrueTick {
    TickBuffer buffer;
    const TickRecord* record = nullptr;
    bool hasRareCommand = false;
  };
  struct Sender {
    std::size_t rank = SIZE_MAX;  ///< Its place in the order of first commands.
    bool isWrong = false;
  };

  void leaveTick() {
    previous_.assignWithoutCommands({});
    for (const Command& command : record_.commands) {
      previous_.addCommand(command.source, command.payload);
      sent_ = std::max(sent_, senders_[command.source].rank + 1);
    }
    followsRareCommand_ = ahead_.front().hasRareCommand;
    ahead_.pop_front();
  }

  /// Commands are borrowed before their own tick too, which finds a cache that the first one fills.
  void readAhead() {
    constexpr std::size_t ticksToBorrowFrom = 256;
    while (!hasEnded_ && ahead_.size() < depth_ + (guesses_.empty() ? 0 : ticksToBorrowFrom)) {
      const TickRecord* record = reader_.next();
      hasEnded_ = record == nullptr;
      if (hasEnded_) return;
      TrueTick& tick = ahead_.emplace_back();
      tick.buffer.assign(*record);
      tick.record = &tick.buffer.record();
      senders_.resize(reader_.sources().size());
      for (const Command& command : record->commands) {
        if (senders_[command.source].rank == SIZE_MAX) {
          senders_[command.source].rank = byRank_.size();
          byRank_.push_back(command.source);
        }
        if (!guesses_.empty() && samples_.add(command, dice_)) tick.hasRareCommand = true;
      }
    }
  }

  void playTrueCommands() {
    if (position_ % depth_ != 0) return;
    for (std::size_t offset = 0; offset < std::min(depth_, ahead_.size()); ++offset)
      addPlay(offset, ahead_[offset].record->commands);
    plays_.steps.push_back({true, record_.tick});
  }

  /// On average it adds a play or two to each tick, whatever the depth. It leaves gaps, since a
  /// later rollback can hide what an earlier one left behind.
  void mispredict() {
    constexpr std::size_t denseTicks = 256;
    constexpr std::size_t mostForcedDepth = 8;
    // Real netcode repeats every command sooner or later, so that is not left to chance.
    if (followsRareCommand_ && guesses_.front() == Guess::Repeat) repeatLastTick();
    const bool isDue = dice_.below(depth_ + 4) < (position_ < denseTicks ? 6 : 3);
    if (!isDue && (!ahead_.front().hasRareCommand || dice_.below(4) == 0)) return;
    const std::size_t most = std::min({depth_, ahead_.size(), isDue ? SIZE_MAX : mostForcedDepth});
    std::vector<Commands> branch;  // The commands of each play since the tick.
    // A cache that goes by a count of some command is fooled only by another of its kind.
    if (ahead_.front().hasRareCommand && guesses_.back() == Guess::Vary && dice_.below(2) == 0) {
      playWrongly(branch, Guess::Vary, std::min(most, mostForcedDepth));
      plays_.steps.push_back({true, record_.tick});
      return;
    }
    do {
      // The ends of the range are where a game's buffers go wrong.
      const std::size_t left = most - branch.size();
      const std::size_t choice = dice_.below(4);
      const Guess guess = guesses_[dice_.below(guesses_.size())];
      playWrongly(branch, guess, choice == 0 ? 1 : choice == 1 ? left : 1 + dice_.below(left));
      branch.resize(dice_.below(4) == 0 ? dice_.below(branch.size()) : 0);
      plays_.steps.push_back({true, record_.tick + std::ssize(branch)});
    } while (!branch.empty());
  }

  void repeatLastTick() {
    for (Sender& sender : senders_) sender.isWrong = sender.rank < sent_;
    addPlay(0, replaceWrong(record_.commands, previous_.record().commands));
    plays_.steps.push_back({true, record_.tick});
  }

  void playWrongly(std::vector<Commands>& branch, Guess guess, std::size_t count) {
    const std::size_t shift = 1 + dice_.below(ahead_.size());
    // Nothing can be repeated of a source that has sent nothing yet.
    chooseWrongSenders(guess == Guess::Repeat ? sent_ : byRank_.size(),
                       guess == Guess::Vary || dice_.below(2) == 0);
    for (; count > 0; --count) {
      const std::size_t offset = branch.size();
      Commands donor;
      if (guess == Guess::Repeat) {
        const auto last =
            offset > 0 ? std::span<const Command>(branch.back()) : previous_.record().commands;
        donor.assign(last.begin(), last.end());
      } else if (guess == Guess::Shift) {
        const auto other = ahead_[(offset + shift) % ahead_.size()].record->commands;
        donor.assign(other.begin(), other.end());
      } else if (guess == Guess::Sample) {
        donor = borrowSample();
      } else if (guess == Guess::Vary) {
        for (const Command& own : ahead_[offset].record->commands)
          donor.push_back({own.source, samples_.otherLike(own.payload, dice_)});
      }
      branch.push_back(replaceWrong(ahead_[offset].record->commands, donor));
      addPlay(offset, branch.back());
    }
  }

  /// All of the first `count`, or some of them.
  void chooseWrongSenders(std::size_t count, bool isAll) {
    for (Sender& sender : senders_)
      sender.isWrong = sender.rank < count && (isAll || dice_.below(2) == 0);
    if (count > 0) senders_[byRank_[dice_.below(count)]].isWrong = true;
  }

  /// A sample, from its own source or another. Only that source is then wrong.
  Commands borrowSample() {
    for (Sender& sender : senders_) sender.isWrong = false;
    std::optional<Command> sample = samples_.next(dice_);
    if (!sample) return {};
    if (senders_[sample->source].rank > sent_ || dice_.below(3) == 0)
      sample->source = byRank_[dice_.below(std::max<std::size_t>(sent_, 1))];
    senders_[sample->source].isWrong = true;
    return {*sample};
  }

  /// A wrong source's commands from `donor` take the place of its own, since a game may count on
  /// the order of its players.
  [[nodiscard]] Commands replaceWrong(std::span<const Command> own,
                                      std::span<const Command> donor) const {
    std::map<SourceId, Commands> guessed;
    for (const Command& command : donor)
      if (senders_[command.source].isWrong) guessed[command.source].push_back(command);
    Commands commands;
    for (const Command& command : own) {
      if (!senders_[command.source].isWrong) {
        commands.push_back(command);
      } else if (auto node = guessed.extract(command.source)) {
        commands.insert(commands.end(), node.mapped().begin(), node.mapped().end());
      }
    }
    for (const Command& command : donor)
      if (guessed.contains(command.source)) commands.push_back(command);
    return commands;
  }

  void addPlay(std::size_t offset, std::span<const Command> commands) {
    const TickRecord& tick = *ahead_[offset].record;
    DiscardedPlays::Step& play = plays_.steps.emplace_back();
    play = {false, tick.tick, tick.microseconds};
    introduced_ = std::max(introduced_, sent_);
    for (const Command& command : commands) {
      // A game behind a plug-in's table or a pipe numbers the sources as it first hears of them. No
      // load undoes that, so their order has to be the true one.
      const std::size_t rank = senders_[command.source].rank;
      if (rank > introduced_) continue;
      introduced_ = std::max(introduced_, rank + 1);
      play.commands.push_back({reader_.sources()[command.source], command.payload});
    }
  }

  RecordReader& reader_;
  std::size_t depth_;
  std::vector<Guess> guesses_;  // One that is listed twice is twice as likely.
  std::size_t sourceCount_;
  CommandSamples samples_;
  Dice dice_;

  std::deque<TrueTick> ahead_;  // It begins with the current tick.
  TickBuffer previous_;
  std::size_t position_ = 0;
  bool hasEnded_ = false;
  bool followsRareCommand_ = false;

  std::vector<Sender> senders_;  // By source.
  std::vector<SourceId> byRank_;
  std::size_t sent_ = 0;        // How many sources have sent a command before the current tick.
  std::size_t introduced_ = 0;  // How many have in any play.

  DiscardedPlays plays_;
  Buffer entry_;
  TickRecord record_;
};

}  // namespace

std::unique_ptr<RecordReader> mispredicted(RecordReader& reader, const PlaybackOptions& options) {
  return std::make_unique<Mispredictor>(reader, options);
}

}  // namespace replay
