#include "edit/shift_finder.h"

#include "core/compare.h"
#include "core/limits.h"
#include "edit/alignment.h"

namespace replay {
namespace {

constexpr std::size_t mostCommands = 1 << 17;
constexpr std::size_t mostBytes = 16 * limits::mebibyte;
/// Fewer commands than this may be the same some ticks later by chance.
constexpr std::ptrdiff_t fewestToConvince = 3;

Tick tickOf(const CommandDifference& difference) {
  if (difference.a && difference.b) return std::min(difference.a->tick, difference.b->tick);
  return difference.a ? difference.a->tick : difference.b ? difference.b->tick : Tick();
}

}  // namespace

ShiftFinder::ShiftFinder(const RecordReader& a, const RecordReader& b, CommandDifferences& into)
    : a_{a}, b_{b}, into_(into) {
  const Schema& schema = a.header().model.commandSchema;
  comparesBytes_ = schema == b.header().model.commandSchema && schema != Schema::json() &&
                   a.canSeek() && b.canSeek();
}

ShiftFinder::Entries ShiftFinder::keep(Side& side, const TickRecord* record, bool isAlone) {
  Entries kept;
  for (std::size_t at = 0; record != nullptr && at < record->commands.size(); ++at) {
    Entry& entry = side.window.emplace_back();
    entry.command.assign(*record, at, side.reader.sources());
    const Buffer& payload = entry.command.payload;
    // A .rply, which alone can seek, stores equal values of one schema as equal bytes.
    entry.key = comparesBytes_
                    ? std::hash<std::string_view>()(asText(payload))
                    : fingerprintOf_({side.reader.header().model.commandSchema, payload});
    entry.isUnmatched = isAlone;
    bytes_ += payload.size();
    kept.push_back(&entry);
  }
  return kept;
}

void ShiftFinder::add(const TickRecord* a, const TickRecord* b,
                      std::span<const TickDifference> differences) {
  if (differences.empty() && pending_.empty() && shifts_.empty()) return;
  if (hasGivenUp_ && into_.listed.size() >= CommandDifferences::mostListed) {
    into_.total += differences.size();
    return;
  }
  const Entries inA = keep(a_, a, b == nullptr);
  const Entries inB = keep(b_, b, a == nullptr);
  for (const TickDifference& difference : differences) {
    pending_.push_back({a->tick, difference.a ? inA[*difference.a] : nullptr,
                        difference.b ? inB[*difference.b] : nullptr});
    for (Entry* entry : {pending_.back().a, pending_.back().b}) {
      if (entry != nullptr) entry->isUnmatched = true;
    }
  }
  if (a_.window.size() + b_.window.size() > mostCommands || bytes_ > mostBytes) settle(false);
}

void ShiftFinder::settle(bool isLast) {
  // Each source is aligned by itself, since one player's commands may be late and another's not.
  std::map<std::string_view, std::pair<Entries, Entries>> bySource;
  for (Entry& entry : a_.window) {
    if (entry.shift == 0) bySource[entry.command.source].first.push_back(&entry);
  }
  for (Entry& entry : b_.window) {
    if (entry.shift == 0) bySource[entry.command.source].second.push_back(&entry);
  }
  explained_ = 0;
  for (const auto& [source, sides] : bySource) findShifts(sides.first, sides.second);
  // Aligning unrelated replays is slow, and finds nothing.
  hasGivenUp_ = pending_.size() > CommandDifferences::mostListed + 8 * explained_;

  // The later half stays, since the partners of its commands may be yet to come.
  const std::deque<Entry>& longer = a_.window.size() > b_.window.size() ? a_.window : b_.window;
  const bool keepsNone = isLast || hasGivenUp_;
  forgetBefore(keepsNone ? Tick{INT64_MAX} : longer[longer.size() / 2].command.tick + 1);
  if (!isLast) return;
  into_.total += shifts_.size();
  for (auto& [ticks, shift] : shifts_) into_.listed.push_back(std::move(shift));
  std::ranges::stable_sort(into_.listed, {}, tickOf);
  into_.listed.resize(std::min(into_.listed.size(), CommandDifferences::mostListed));
}

void ShiftFinder::findShifts(const Entries& a, const Entries& b) {
  const auto unmatchedIn = [](std::span<Entry* const> entries) {
    return std::ranges::count(entries, true, &Entry::isUnmatched);
  };
  if (unmatchedIn(a) == 0 || unmatchedIn(b) == 0) return;
  const auto keysOf = [](const Entries& entries) {
    std::vector<std::uint64_t> keys(entries.size());
    std::ranges::transform(entries, keys.begin(), &Entry::key);
    return keys;
  };
  const std::vector<Match> matches = align(keysOf(a), keysOf(b));
  const auto shiftAt = [&](std::size_t index) {
    return b[matches[index].b]->command.tick - a[matches[index].a]->command.tick;
  };
  const auto follows = [&](std::size_t index) {
    const Match expected =
        index == 0 ? Match{0, 0} : Match{matches[index - 1].a + 1, matches[index - 1].b + 1};
    return matches[index].a == expected.a && matches[index].b == expected.b;
  };
  for (std::size_t start = 0, end = 0; start < matches.size(); start = end) {
    end = start + 1;
    while (end < matches.size() && follows(end) && shiftAt(end) == shiftAt(start)) ++end;
    const auto inA = std::span(a).subspan(matches[start].a, end - start);
    const auto inB = std::span(b).subspan(matches[start].b, end - start);
    // A short run counts if nothing was added or removed before it, or if it goes on a known shift.
    const auto fewest = follows(start) || shifts_.contains(shiftAt(start)) ? 1 : fewestToConvince;
    if (shiftAt(start) != 0 && std::min(unmatchedIn(inA), unmatchedIn(inB)) >= fewest)
      addShift(inA, inB);
  }
}

void ShiftFinder::addShift(std::span<Entry* const> a, std::span<Entry* const> b) {
  const std::int64_t ticks = b.front()->command.tick - a.front()->command.tick;
  if (!shifts_.contains(ticks) && shifts_.size() == CommandDifferences::mostListed) return;
  CommandDifference& shift = shifts_[ticks];
  if (!shift.a || a.front()->command.tick < shift.a->tick) {
    shift.a = a.front()->command.shown(a_.reader.header().model.commandSchema);
    shift.b = b.front()->command.shown(b_.reader.header().model.commandSchema);
  }
  shift.shift = ticks;
  shift.shiftedCommands += a.size();
  shift.lastShiftedTick = std::max(shift.lastShiftedTick, a.back()->command.tick);
  if (shiftedSources_.emplace(ticks, a.front()->command.source).second)
    shift.shiftedSources.push_back(a.front()->command.source);
  for (const auto& entries : {a, b}) {
    for (Entry* entry : entries) entry->shift = ticks;
  }
  explained_ += a.size();
}

void ShiftFinder::forgetBefore(Tick tick) {
  const auto unexplained = [](const Entry* entry) {
    return entry != nullptr && entry->shift == 0 ? &entry->command : nullptr;
  };
  for (; !pending_.empty() && pending_.front().tick < tick; pending_.pop_front())
    report(unexplained(pending_.front().a), unexplained(pending_.front().b));
  for (Side* side : {&a_, &b_}) {
    std::deque<Entry>& window = side->window;
    for (; !window.empty() && window.front().command.tick < tick; window.pop_front())
      bytes_ -= window.front().command.payload.size();
  }
}

void ShiftFinder::report(const KeptCommand* a, const KeptCommand* b) {
  if (a == nullptr && b == nullptr) return;
  if (++into_.total > CommandDifferences::mostListed) return;
  const Schema& schemaA = a_.reader.header().model.commandSchema;
  const Schema& schemaB = b_.reader.header().model.commandSchema;
  CommandDifference& difference = into_.listed.emplace_back();
  if (a != nullptr) difference.a = a->shown(schemaA);
  if (b != nullptr) difference.b = b->shown(schemaB);
  if (a != nullptr && b != nullptr)
    difference.fields = compareValues({schemaA, a->payload}, {schemaB, b->payload});
}

}  // namespace replay
