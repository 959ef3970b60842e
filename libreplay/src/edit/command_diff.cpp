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

std::span<const TickDifference> CommandDiffer::compare(const TickRecord& a, const TickRecord& b) {
  a_.record = &a;
  b_.record = &b;
  if (haveSameBytes()) return {};
  differences_.clear();
  const auto byValue = [this](const Side& side) {
    return [this, &side](std::size_t position) {
      return keyOf(side.sourceAt(position), fingerprintOf_(side.valueAt(position)));
    };
  };
  walkAligned(
      Range{0, a.commands.size()}, Range{0, b.commands.size()}, byValue(a_), byValue(b_),
      [&](Range onlyA, Range onlyB) { pairUp(onlyA, onlyB); }, [](Match) {});
  return differences_;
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

void CommandDiffer::pairUp(Range a, Range b) {
  const auto byKind = [](Side& side) {
    return [&side](std::size_t position) {
      const std::string_view kind = side.kindOf(side.valueAt(position).bytes);
      return keyOf(side.sourceAt(position), std::hash<std::string_view>()(kind));
    };
  };
  const auto reportLone = [&](Range onlyA, Range onlyB) {
    for (std::size_t at = onlyA.begin; at < onlyA.end; ++at)
      differences_.push_back({at, std::nullopt});
    for (std::size_t at = onlyB.begin; at < onlyB.end; ++at)
      differences_.push_back({std::nullopt, at});
  };
  walkAligned(a, b, byKind(a_), byKind(b_), reportLone, [&](Match match) {
    differences_.push_back({match.a, match.b});
  });
}

}  // namespace replay
