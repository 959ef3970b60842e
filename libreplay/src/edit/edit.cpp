#include "replay/edit.h"

#include <fmt/format.h>

#include <deque>

#include "container/crash_record.h"
#include "container/rollbacks.h"
#include "container/tick_buffer.h"
#include "core/bookkeeping.h"
#include "core/limits.h"
#include "edit/append.h"
#include "edit/command_filter.h"

namespace replay {
namespace {

/// A shift is a gap: empty ticks that are put in, or taken out.
struct Gap {
  Tick start;
  std::int64_t ticks = 0;  ///< Negative if they are taken out.
};

Gap gapFor(const EditOptions& options, const RecordReader& reader) {
  const Tick first = reader.header().firstTick;
  const auto refuse = [&](std::string_view problem) {
    throw Error(ErrorCode::OutOfRange, reader.name(), problem);
  };
  if (options.shift > limits::ticks || options.shift < -limits::ticks)
    refuse("no replay is as long as that shift; give a smaller one");
  if (options.shiftFrom.value_or(first) <= first) return {first, options.shift};
  const Tick start = *options.shiftFrom + std::min<std::int64_t>(options.shift, 0);
  if (start < first) refuse("that would move commands to before its first tick; shift by less");
  return {start, options.shift};
}

template <typename T>
void prepend(std::vector<T>& records, const std::vector<T>& earlier) {
  records.insert(records.begin(), earlier.begin(), earlier.end());
}
/// A tick has room for only one record of such a kind. The rewrite guard reports one that is lost.
template <typename T>
void prepend(std::optional<T>& record, const std::optional<T>& earlier) {
  if (!record) record = earlier;
}

/// Puts the steps of `earlier` before those of `tick`. Both end where they began.
void prependRollbacks(TickBuffer& tick, const TickBuffer& earlier) {
  if (!earlier.rollbacks) return;
  // An entry does not hold its tick, so it can be read as that of another.
  DiscardedPlays plays = DiscardedPlays::decode(*earlier.rollbacks, tick.tick);
  const Buffer own = tick.rollbacks.value_or(Buffer());
  const DiscardedPlays later = DiscardedPlays::decode(own, tick.tick);
  plays.steps.insert(plays.steps.end(), later.steps.begin(), later.steps.end());
  plays.isPredicted = later.isPredicted;
  plays.lacksSteps |= later.lacksSteps;
  tick.rollbacks = plays.encode(tick.tick);
}

class EditedReplay final : public FilterReader {
 public:
  EditedReplay(RecordReader& original, const EditOptions& options, EditReport& report)
      : FilterReader(original),
        report_(report),
        gap_(gapFor(options, original)),
        sources_(header_.sources) {
    if (options.append != nullptr) header_ = appended_.emplace(original, *options.append).header();
    if (!options.dropSources.empty()) selections_.push_back({.sources = options.dropSources});
    if (!options.dropKinds.empty()) selections_.push_back({.kinds = options.dropKinds});
    if (!options.dropWhere.empty()) selections_.push_back({.where = options.dropWhere});
    for (const Selection& selection : selections_) drops_.emplace_back(selection, input());
  }

  const TickRecord* next() override {
    if (!isHeld_ && !readTick()) return nullptr;
    if (gap_.ticks < 0 && held_.tick == gap_.start) closeGap();
    const bool isInGap = held_.tick == gap_.start && ticksPutIn_ < gap_.ticks;
    isHeld_ = isInGap;
    if (isInGap) {
      empty_.reset(gap_.start + ticksPutIn_++);
      if (held_.microseconds) empty_.microseconds = lastLength_;
      markPredicted(empty_.rollbacks, isPastFinal_);
      noteChange(empty_.tick);
      return &empty_.record();
    }
    if (gap_.ticks != 0 && held_.tick >= gap_.start) {
      held_.tick = held_.tick + gap_.ticks;
      dropBookkeeping(held_.attachments);
      noteChange(held_.tick);
      hasShifted_ = true;
    }
    if (report_.firstChangedTick) dropStaleOutcomes();
    sources_.insert(sources_.end(), held_.joined.begin(), held_.joined.end());
    isPastFinal_ = isPredicted({.rollbacks = held_.rollbacks});
    return &held_.record();
  }
  [[nodiscard]] std::span<const std::string> sources() const override { return sources_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }

 private:
  RecordReader& input() { return appended_ ? *appended_ : original_; }
  void noteChange(Tick tick) {
    report_.firstChangedTick = std::min(tick, report_.firstChangedTick.value_or(tick));
  }
  /// The spelling of a tick may hold its old number, and a recipe no longer gives these commands.
  static void dropBookkeeping(std::vector<Attachment>& attachments) {
    std::erase_if(attachments,
                  [](const Attachment& each) { return bookkeeping::isBookkeeping(each.name); });
  }

  bool readTick() {
    const TickRecord* record = input().next();
    if (record == nullptr) {
      finish();
      return false;
    }
    held_.assignWithoutCommands(*record);
    if (record->microseconds.value_or(0) > 0) lastLength_ = *record->microseconds;
    if (appended_ && appended_->isInSecond()) {
      dropBookkeeping(held_.attachments);
      noteChange(record->tick);
    }
    for (CommandFilter& drop : drops_) drop.enter(*record);
    for (std::size_t position = 0; position < record->commands.size(); ++position) {
      const auto selects = [&](CommandFilter& drop) { return drop.accepts(position); };
      if (std::ranges::none_of(drops_, selects)) {
        held_.addInPlaceOf(record->commands[position], *record, position);
        continue;
      }
      ++report_.droppedCommands;
      noteChange(record->tick);
    }
    if (record->rollbacks) editRollbacks(*record->rollbacks, record->tick);
    report_.rejectedCommands += std::ssize(held_.rejections);
    report_.hadHistory = report_.hadHistory || held_.history;
    return true;
  }

  /// No outcome depends on a discarded play, so a change in one leaves them all valid.
  void editRollbacks(Bytes entry, Tick tick) try {
    held_.rollbacks = filterDiscarded(entry, tick, [&](const DiscardedCommand& command) {
      return std::ranges::none_of(drops_, [&](CommandFilter& drop) {
        return drop.acceptsDiscarded(command.tick, command.source, command.payload);
      });
    });
    // Only a replay's last ticks can be predicted. The rewrite guard reports the lost mark.
    if (appended_ && !appended_->isInSecond()) markPredicted(held_.rollbacks, false);
  } catch (const Error& error) {
    throw error.at(tick).in(name());
  }

  /// Reads past the ticks that are taken out. What people put in them moves to the tick after.
  void closeGap() {
    TickBuffer carried;
    for (std::int64_t count = 0; count < -gap_.ticks; ++count) {
      if (held_.commandCount() > 0) {
        throw Error(ErrorCode::OutOfRange, name(),
                    fmt::format("tick {} has commands, and the shift would take it out; shift "
                                "by at most {}, or drop those first",
                                held_.tick.value, -count));
      }
      dropStaleOutcomes();
      std::swap(carried, held_);
      if (!readTick()) {
        throw Error(ErrorCode::OutOfRange, name(), "the shift would leave no tick to move");
      }
      forEachKind<kind::TickLengths, kind::Hashes, kind::Rollbacks>(
          [&](auto each) { prepend(held_.*each.owned, carried.*each.owned); });
      prependRollbacks(held_, carried);
    }
  }

  void dropStaleOutcomes() {
    report_.staleHashes += std::ssize(held_.record().hashes);
    report_.staleKeyframes += held_.keyframe ? 1 : 0;
    report_.staleRejections += std::ssize(held_.rejections);
    held_.dropDerived();
  }

  void finish() {
    for (const CommandFilter& drop : drops_) {
      drop.checkSources();
      if (const auto mistake = drop.checkExpression().mistake) throw mistake->at(name());
    }
    if (gap_.ticks != 0 && !hasShifted_) {
      throw Error(ErrorCode::OutOfRange, name(),
                  "it ends before the shift begins; shift from an earlier tick");
    }
    ending_ = input().ending();
    if (!report_.firstChangedTick) return;
    dropCrashesFrom(*report_.firstChangedTick, ending_);
    std::erase_if(ending_.attachments,
                  [](const Attachment& each) { return each.name == bookkeeping::rejections; });
  }

  EditReport& report_;
  Gap gap_;
  std::optional<Appended> appended_;
  std::deque<Selection> selections_;
  std::deque<CommandFilter> drops_;
  std::vector<std::string> sources_;
  TickBuffer held_;  // The tick that was read last. It waits while a gap is put in before it.
  bool isHeld_ = false;
  TickBuffer empty_;
  // In microseconds. A Warcraft III match has ticks of no length, whose copies would delay nothing.
  std::uint32_t lastLength_ = 100'000;
  std::int64_t ticksPutIn_ = 0;
  bool hasShifted_ = false;
  bool isPastFinal_ = false;  // Whether the tick that was returned last is predicted.
  Ending ending_;
};

}  // namespace

std::unique_ptr<RecordReader> edit(RecordReader& reader, const EditOptions& options,
                                   EditReport& report) {
  report = {};
  return std::make_unique<EditedReplay>(reader, options, report);
}

}  // namespace replay
