#include "check/verify.h"

#include <kj/exception.h>

#include <array>

#include "check/floats.h"
#include "core/commands.h"
#include "sim/states.h"

namespace replay {
namespace {

constexpr int commandsAfter = 3;

void noteFollowing(Verification& result, int& wanted, const TickRecord& record,
                   const RecordReader& reader) {
  for (std::size_t position = 0; position < record.commands.size() && wanted > 0;
       ++position, --wanted) {
    KeptCommand command;
    command.assign(record, position, reader.sources());
    result.commandsAround.push_back(show(command, reader.header().model.commandSchema));
  }
}

/// The last few commands that were read.
class RecentCommands {
 public:
  void add(const TickRecord& record, std::span<const std::string> sources) {
    const std::size_t count = record.commands.size();
    for (std::size_t position = count - std::min(count, ring_.size()); position < count;
         ++position) {
      ring_[added_++ % ring_.size()].assign(record, position, sources);
    }
  }

  [[nodiscard]] std::vector<ShownCommand> inOrder(const Schema& schema) const {
    std::vector<ShownCommand> commands;
    for (std::size_t index = added_ - std::min(added_, ring_.size()); index < added_; ++index) {
      commands.push_back(show(ring_[index % ring_.size()], schema));
    }
    return commands;
  }

 private:
  std::array<KeptCommand, 8> ring_;
  std::size_t added_ = 0;
};

struct Unreadable {
  Error error;
};

/// Stands between the reader and Playback, so that the file's faults are not taken for the model's.
class WatchedReader final : public RecordReader {
 public:
  explicit WatchedReader(RecordReader& reader) : reader_(reader) {}

  [[nodiscard]] const std::string& name() const override { return reader_.name(); }
  [[nodiscard]] const Header& header() const override { return reader_.header(); }
  [[nodiscard]] std::span<const std::string> sources() const override { return reader_.sources(); }
  [[nodiscard]] const Ending& ending() const override { return reader_.ending(); }
  [[nodiscard]] const TickRecord* next() override try {
    last = reader_.next();
    if (last != nullptr) ticks = last->tick - header().firstTick + 1;
    return last;
  } catch (const Error& error) {
    throw Unreadable{error};
  }
  /// Null for a pipe.
  const TickRecord* goBackTo(Tick tick) try {
    if (!reader_.canSeek()) return nullptr;
    reader_.seek(tick);
    return next();
  } catch (const Error& error) {
    throw Unreadable{error};
  }

  const TickRecord* last = nullptr;
  std::int64_t ticks = 0;

 private:
  RecordReader& reader_;
};

class Verifier {
 public:
  Verifier(RecordReader& reader, Model& model,
           const std::function<void(const Verification&)>& onDivergence)
      : reader_(reader), model_(model), onDivergence_(onDivergence) {}

  Verification run(const PlaybackOptions& options) {
    try {
      catchingModel([&] { play(options); });
      while (const TickRecord* record = reader_.next()) noteFollowing(*record);
      result_.complete = reader_.ending().complete;
    } catch (const Unreadable& fault) {
      result_ = unverifiable(Verdict::Corrupt, fault.error);
    }
    result_.ticks = reader_.ticks;
    settleVerdict(result_);
    return std::move(result_);
  }

 private:
  template <typename Function>
  void catchingModel(Function function) {
    try {
      function();
    } catch (const Error& error) {
      const bool refused = !playback_ && error.code() != ErrorCode::Crashed;
      fail(error.code() == ErrorCode::Timeout ? Verdict::Timeout
           : refused                          ? Verdict::Incompatible
                                              : Verdict::Crashed,
           error.what());
    } catch (const std::exception& exception) {
      fail(Verdict::Crashed, std::string("the model threw: ") + exception.what());
    } catch (const kj::Exception& exception) {
      fail(Verdict::Crashed, std::string("the model threw: ") + exception.getDescription().cStr());
    }
  }

  void play(const PlaybackOptions& options) {
    Playback& playback = playback_.emplace(reader_, model_, options);
    const Agreement& agreement = playback.agreement();
    const TickRecord* record = nullptr;
    while (!agreement.firstDivergentTick && (record = playback.stepToward(never)) != nullptr) {
      if (!record->commands.empty()) recent_.add(*record, reader_.sources());
      if (const std::string& broken = playback.output().brokenInvariant; !broken.empty()) {
        if (agreement.firstDivergentTick.value_or(never) < record->tick) break;
        fail(Verdict::Failed, broken);
        return;
      }
    }
    noteAgreement();
    if (!agreement.firstDivergentTick) return;
    fail(Verdict::Diverged, agreement.cause);
    result_.failingTick = agreement.firstDivergentTick;
    if (onDivergence_) onDivergence_(result_);
    while (record != nullptr && record->keyframe == nullptr) {
      record = playback.stepToward(never);
      if (record != nullptr) noteFollowing(*record);
    }
    if (record != nullptr) compareWith(*record);
  }

  void compareWith(const TickRecord& record) {
    const std::optional<Buffer> view = viewOf(model_);
    if (!view) return;
    const Schema schema = model_.info().stateSchema;
    result_.fields = compareViews(
        {reader_.header().model.stateSchema, record.keyframe->viewOrSave()}, {schema, *view});
    measureFloats(result_.fields, schema);
    result_.fieldsTick = record.tick;
  }

  void fail(Verdict verdict, std::string cause) {
    if (result_.verdict != Verdict::Ok) return;
    result_.verdict = verdict;
    result_.cause = std::move(cause);
    if (!playback_) return;
    noteAgreement();
    result_.failingTick = playback_->tick();
    if (verdict == Verdict::Crashed || verdict == Verdict::Timeout)
      noteInterrupted(playback_->tick());
    result_.commandsAround = recent_.inOrder(reader_.header().model.commandSchema);
    followingWanted_ = commandsAfter;
  }

  /// Playback gave no record for the tick that the model died in, and may have read past it.
  void noteInterrupted(Tick tick) {
    if (reader_.last != nullptr && reader_.last->tick == tick) {
      recent_.add(*reader_.last, reader_.sources());
    } else if (const TickRecord* record = reader_.goBackTo(tick)) {
      recent_.add(*record, reader_.sources());
    }
  }

  void noteAgreement() {
    result_.hashesChecked = playback_->agreement().hashesChecked;
    result_.lastAgreeingTick = playback_->agreement().lastAgreeingTick;
  }

  void noteFollowing(const TickRecord& record) {
    replay::noteFollowing(result_, followingWanted_, record, reader_);
  }

  WatchedReader reader_;
  Model& model_;
  const std::function<void(const Verification&)>& onDivergence_;
  std::optional<Playback> playback_;
  RecentCommands recent_;
  int followingWanted_ = 0;
  Verification result_;
};

}  // namespace

Verification verify(RecordReader& reader, Model& model, const PlaybackOptions& options,
                    const std::function<void(const Verification&)>& onDivergence) {
  return Verifier(reader, model, onDivergence).run(options);
}

Verification verificationOf(Finding failure, RecordReader& reader) {
  Verification result{.verdict = failure.verdict,
                      .cause = std::move(failure.cause),
                      .failingTick = failure.tick,
                      .fields = std::move(failure.fields)};
  RecentCommands recent;
  int wanted = failure.tick ? commandsAfter : 0;
  while (const TickRecord* record = reader.next()) {
    ++result.ticks;
    if (record->tick > failure.tick) {
      noteFollowing(result, wanted, *record, reader);
      continue;
    }
    recent.add(*record, reader.sources());
    if (record->tick == failure.tick) {
      result.commandsAround = recent.inOrder(reader.header().model.commandSchema);
    } else if (defaultHashOf(*record) != nullptr) {
      ++result.hashesChecked;
      result.lastAgreeingTick = record->tick;
    }
  }
  result.complete = reader.ending().complete;
  return result;
}

void settleVerdict(Verification& result) {
  if (result.verdict != Verdict::Ok) return;
  if (result.hashesChecked == 0) {
    result.verdict = Verdict::Unchecked;
    result.cause = "it has no hashes to compare; `replay bless` gives it some";
  } else if (!result.complete) {
    result.verdict = Verdict::Incomplete;
    result.cause = "it is cut off; `replay recover` makes a finished copy";
  }
}

Verification unverifiable(Verdict verdict, const Error& error) {
  return {.verdict = verdict, .cause = error.what()};
}

}  // namespace replay
