#include "edit/summary.h"

#include <fmt/format.h>

#include "core/commands.h"
#include "replay/error.h"

namespace replay {
namespace {

void count(Summary::Counts& counts, std::string_view name) {
  const auto found = counts.find(name);
  ++(found != counts.end() ? found->second : counts[std::string(name)]);
}

class Summariser {
 public:
  Summariser(RecordReader& reader, const Selection& selection)
      : reader_(reader),
        selection_(selection),
        filter_(selection, reader),
        kindOf_(reader.header().model.commandSchema),
        clock_(reader.header()) {}

  Summary run(const std::function<void(const TickRecord&)>& onTick) {
    GameTime duration{};
    GameTime start = clock_.now();
    while (const TickRecord* record = reader_.next()) {
      if (summary_.ticks++ == 0 && record->microseconds) {
        start = GameTime(reader_.header().startMicroseconds);
      }
      if (!summary_.firstPredicted && isPredicted(*record)) summary_.firstPredicted = record->tick;
      clock_.pass(*record);
      filter_.enter(*record);
      if (onTick) onTick(*record);
      const GameTime end = clock_.now();
      duration += end - start;
      if (selection_.covers(record->tick)) {
        summary_.selectedDuration += end - start;
        addTick(*record, start, end);
      }
      start = end;
    }
    rankMoment();
    filter_.checkSources();
    summary_.expression = filter_.checkExpression();
    if (clock_.isKnown()) summary_.duration = duration;
    summary_.attachments = summary_.records.of(kind::Attachments()) +
                           std::ssize(reader_.header().attachments) +
                           std::ssize(reader_.ending().attachments);
    summary_.sources.resize(reader_.sources().size());
    for (std::size_t id = 0; id < summary_.sources.size(); ++id) {
      summary_.sources[id].name = reader_.sources()[id];
    }
    return std::move(summary_);
  }

 private:
  void addTick(const TickRecord& record, GameTime time, GameTime end) try {
    const bool isLater =
        !moment_ || moment_->time / Summary::momentLength != time / Summary::momentLength;
    const bool isRoundTick = record.tick.value % Summary::momentTicks == 0;
    if (isLater || (isRoundTick && !clock_.isKnown())) {
      rankMoment();
      moment_ = {.from = record.tick, .time = time, .end = end};
    }
    moment_->to = record.tick;
    moment_->commands += addCommands(record);
    for (const Hash& hash : record.hashes) count(summary_.hashes, hash.channel);
    for (const Marker& marker : record.markers) {
      if (summary_.markers.size() < Summary::mostMarkers) {
        summary_.markers.push_back({record.tick, time, end, marker});
      }
    }
    summary_.records.add(record);
    summary_.history.add(record);
    summary_.rollbacks.add(record);
  } catch (const Error& error) {
    throw error.at(record.tick).in(reader_.name());
  }

  std::int64_t addCommands(const TickRecord& record) {
    const std::int64_t before = summary_.commands;
    for (std::size_t position = 0; position < record.commands.size(); ++position) {
      const Command& command = record.commands[position];
      if (!filter_.accepts(position)) continue;
      if (command.source >= summary_.sources.size()) summary_.sources.resize(command.source + 1);
      const int rejected = rejectionOf(record, position) != nullptr ? 1 : 0;
      ++summary_.commands;
      summary_.rejected += rejected;
      ++summary_.sources[command.source].commands;
      summary_.sources[command.source].rejected += rejected;
      count(summary_.kinds, kindOf_(command.payload));
    }
    return summary_.commands - before;
  }

  void rankMoment() {
    constexpr std::size_t mostRanked = 5;
    if (!moment_ || moment_->commands == 0) return;
    auto& ranking = summary_.busiest;
    ranking.insert(std::ranges::upper_bound(ranking, moment_->commands, std::greater(),
                                            &Summary::Moment::commands),
                   *moment_);
    if (ranking.size() > mostRanked) ranking.pop_back();
  }

  RecordReader& reader_;
  const Selection& selection_;
  CommandFilter filter_;
  KindFinder kindOf_;
  GameClock clock_;
  Summary summary_;
  std::optional<Summary::Moment> moment_;
};

}  // namespace

Summary summarise(RecordReader& reader, const Selection& selection,
                  const std::function<void(const TickRecord&)>& onTick) {
  return Summariser(reader, selection).run(onTick);
}

}  // namespace replay
