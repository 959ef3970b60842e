#include "edit/command_filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/commands.h"
#include "core/error_from.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

void requireAmong(const std::vector<std::string>& wanted, std::span<const std::string_view> names,
                  const std::string& file, std::string_view noun) {
  const NameIndex known(names);
  for (const std::string& name : wanted) {
    if (known.contains(name)) continue;
    throw Error(ErrorCode::BadInput, file,
                fmt::format("it has no {} \"{}\"; {}", noun, name, suggestName(name, names)));
  }
}

}  // namespace

CommandFilter::CommandFilter(const Selection& selection, const RecordReader& reader)
    : selection_(selection),
      reader_(reader),
      kindOf_(reader.header().model.commandSchema),
      clock_(reader.header()) {
  const Schema& schema = reader.header().model.commandSchema;
  if (schema.encoding() != Schema::Encoding::Json)
    requireAmong(selection.kinds, kindsOf(schema), reader.name(), "kind of command");
  try {
    if (!selection.where.empty())
      where_.emplace(selection.where, schema, Condition::Subject::Command);
  } catch (const Error& error) {
    throw error.in(reader.name());
  }
  usesTime_ = where_ && where_->usesTime();
}

void CommandFilter::enter(const TickRecord& record) {
  record_ = &record;
  if (!usesTime_) return;
  if (!clock_.isKnown() && !record.microseconds) {
    throw Error(ErrorCode::BadInput, reader_.name(),
                "it has no tick rate, so a game time means nothing; use tick");
  }
  const bool isFirstMeasured = record.tick == reader_.header().firstTick && record.microseconds;
  time_ = isFirstMeasured ? GameTime(reader_.header().startMicroseconds) : clock_.now();
  clock_.pass(record);
}

bool CommandFilter::accepts(std::size_t position) {
  const Command& command = record_->commands[position];
  const bool needsSource = where_ || !selection_.sources.empty();
  const std::string_view source =
      needsSource ? std::string_view(reader_.sources()[command.source]) : std::string_view();
  return accepts(record_->tick, source, command.payload,
                 where_ && rejectionOf(*record_, position) != nullptr);
}

bool CommandFilter::acceptsDiscarded(Tick tick, std::string_view source, Bytes payload) {
  if (sources_.contains(source)) discardedSources_.emplace(source);
  return accepts(tick, source, payload, false);
}

bool CommandFilter::accepts(Tick tick, std::string_view source, Bytes payload, bool isRejected) {
  if (!selection_.sources.empty() && !sources_.contains(source)) return false;
  if (!selection_.kinds.empty() && !kinds_.contains(kindOf_(payload))) return false;
  if (!where_) return true;
  wasTested_ = true;
  // A discarded play may be of a later tick. The ticks between count as long as this one.
  const GameTime time = usesTime_ ? time_ + (clock_.now() - time_) * (tick - record_->tick) : time_;
  return where_->holdsFor(payload, {tick, secondsOf(time), source, isRejected});
}

ExpressionCheck CommandFilter::checkExpression() const {
  if (!where_) return {};
  return {errorFrom([&] { where_->requireKnownFields(); }), wasTested_};
}

void CommandFilter::checkSources() const {
  std::vector<std::string_view> names(reader_.sources().begin(), reader_.sources().end());
  names.insert(names.end(), discardedSources_.begin(), discardedSources_.end());
  requireAmong(selection_.sources, names, reader_.name(), "source");
}

}  // namespace replay
