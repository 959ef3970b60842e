#include "edit/command_diff.h"

#include "edit/alignment.h"

namespace replay {
namespace {

std::uint64_t keyOf(std::string_view source, std::uint64_t content) {
  return std::hash<std::string_view>()(source) * 31 + content;
}

/// Aligns two runs by key, and calls back for each match and for each gap before or after one.
template <typename Range, typename KeyA, typename KeyB, typename OnGap, typename OnMatch>
void walkAligned(Range a, Range b, KeyA keyA, KeyB keyB, OnGap onGap, OnMatch onMatch) {
  std::vector<std::uint64_t> keysA;
  std::vector<std::uint64_t> keysB;
  for (std::size_t position = a.begin; position < a.end; ++position)
    keysA.push_back(keyA(position));
  for (std::size_t position = b.begin; position < b.end; ++position)
    keysB.push_back(keyB(position));
  Match next{a.begin, b.begin};
  for (const Match match : align(keysA, keysB)) {
    const Match at{a.begin + match.a, b.begin + match.b};
    onGap(Range{next.a, at.a}, Range{next.b, at.b});
    onMatch(at);
    next = {at.a + 1, at.b + 1};
  }
  onGap(Range{next.a, a.end}, Range{next.b, b.end});
}

}  // namespace

CommandDiffer::CommandDiffer(const RecordReader& a, const RecordReader& b)
    : a_(a), b_(b), sameSchema_(a_.schema == b_.schema) {}

bool CommandDiffer::compare(const TickRecord& a, const TickRecord& b, CommandDifferences& into) {
  a_.record = &a;
  b_.record = &b;
  if (haveSameBytes()) return false;
  const std::size_t before = into.total;
  const auto byValue = [this](const Side& side) {
    return [this, &side](std::size_t position) {
      return keyOf(side.sourceAt(position), fingerprintOf(side.valueAt(position), scratch_));
    };
  };
  walkAligned(
      Range{0, a.commands.size()}, Range{0, b.commands.size()}, byValue(a_), byValue(b_),
      [&](Range onlyA, Range onlyB) { pairUp(onlyA, onlyB, into); }, [](Match) {});
  return into.total != before;
}

bool CommandDiffer::haveSameBytes() const {
  const std::size_t count = a_.record->commands.size();
  if (count != b_.record->commands.size() || (count != 0 && !sameSchema_)) return false;
  for (std::size_t position = 0; position < count; ++position) {
    if (a_.sourceAt(position) != b_.sourceAt(position) ||
        asText(a_.valueAt(position).bytes) != asText(b_.valueAt(position).bytes)) {
      return false;
    }
  }
  return true;
}

void CommandDiffer::pairUp(Range a, Range b, CommandDifferences& into) {
  const auto byKind = [](Side& side) {
    return [&side](std::size_t position) {
      const std::string_view kind = side.kindOf(side.valueAt(position).bytes);
      return keyOf(side.sourceAt(position), std::hash<std::string_view>()(kind));
    };
  };
  const auto reportLone = [&](Range onlyA, Range onlyB) {
    for (std::size_t at = onlyA.begin; at < onlyA.end; ++at) report(at, std::nullopt, into);
    for (std::size_t at = onlyB.begin; at < onlyB.end; ++at) report(std::nullopt, at, into);
  };
  walkAligned(a, b, byKind(a_), byKind(b_), reportLone,
              [&](Match match) { report(match.a, match.b, into); });
}

void CommandDiffer::report(std::optional<std::size_t> a, std::optional<std::size_t> b,
                           CommandDifferences& into) {
  if (++into.total > CommandDifferences::mostListed) return;
  into.listed.push_back({a_.show(a), b_.show(b)});
  if (a && b) into.listed.back().fields = compareValues(a_.valueAt(*a), b_.valueAt(*b));
}

std::optional<ShownCommand> CommandDiffer::Side::show(std::optional<std::size_t> position) const {
  if (!position) return std::nullopt;
  return showCommand(*record, *position, reader.sources(), schema);
}

}  // namespace replay
