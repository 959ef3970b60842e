#include "report/state_track.h"

#include <fmt/format.h>

#include "report/packing.h"

namespace replay::report {
namespace {

/// A value that is cut ends in a checksum, so that the page still sees it change or differ.
std::string shortened(std::string_view value) {
  return fmt::format("{} ({} bytes, checksum {:08x})", clipped(value, StateFields::longestValue),
                     value.size(), crc32Of(asBytes(value)));
}

}  // namespace

void StateTrack::add(const Sample& sample, TypedValue state, std::size_t budget) {
  // This bounds the time that a game with a large state takes.
  constexpr std::size_t mostBytesRead = std::size_t{100} << 20;
  sampling.thinTo(static_cast<std::int64_t>(mostBytesRead / (state.bytes.size() + 1)));

  const std::size_t oldValues = values_.size();
  const auto sampleNumber = static_cast<std::uint32_t>(samples_.size());
  std::vector<std::uint32_t> present;
  present.reserve(present_.size());
  lister_.list(state, [&](std::size_t parent, std::string_view label, std::string_view value) {
    const std::uint32_t number = findField(static_cast<std::uint32_t>(parent), label);
    fields_[number].lastSample = sampleNumber;
    value.size() <= StateFields::longestValue ? setValue(number, value)
                                              : setValue(number, shortened(value));
    return present.emplace_back(number);
  });
  for (const std::uint32_t number : std::exchange(present_, std::move(present))) {
    if (fields_[number].lastSample != sampleNumber) setValue(number, "");
  }
  // All of the first sample is new, which says nothing about the others. The values get half of
  // the budget, as the page also says when each changed, and repeats the state in each segment.
  if (!samples_.empty())
    sampling.pace(sample, std::string_view(values_).substr(oldValues), budget / 2);
  samples_.push_back(sample);
  mostPresent_ = std::max(mostPresent_, present_.size());

  // Changes that pack very well could take much memory before they fill the page.
  const std::size_t bytes =
      values_.size() + changes_.size() * sizeof(Change) + 2 * fields_.size() * sizeof(Field);
  if (bytes > nextThinningBytes_) {
    sampling.thinTo(sampling.evenCount() / 2);
    nextThinningBytes_ += std::size_t{8} << 20;
  }
}

std::uint32_t StateTrack::findField(std::uint32_t parent, std::string_view label) {
  // Nearly every field follows the same one as in the last sample, which saves looking it up.
  std::uint32_t number = fields_[previous_].next;
  if (number == 0 || fields_[number].parent != parent || fields_[number].label != label) {
    const auto fresh = static_cast<std::uint32_t>(fields_.size());
    number = numbers_.try_emplace(fmt::format("{} {}", parent, label), fresh).first->second;
    if (number == fresh) fields_.push_back({std::string(label), parent});
    fields_[previous_].next = number;
  }
  return previous_ = number;
}

void StateTrack::setValue(std::uint32_t number, std::string_view text) {
  Value& latest = fields_[number].latest;
  if (textOf(latest) == text) return;
  latest = {static_cast<std::uint32_t>(values_.size()), static_cast<std::uint32_t>(text.size())};
  values_.append(text) += ',';
  changes_.push_back({number, static_cast<std::uint32_t>(samples_.size()), latest});
}

StateTrack::Columns StateTrack::columnsAt(std::span<const std::size_t> kept) const {
  std::vector<std::size_t> counts(fields_.size());
  for (const Change& change : changes_) ++counts[change.field];
  Columns columns(fields_.size());
  std::uint32_t position = 0;
  for (const Change& change : changes_) {
    while (position < kept.size() && kept[position] < change.sample) ++position;
    if (position == kept.size()) break;
    std::vector<Change>& column = columns[change.field];
    column.reserve(std::min(counts[change.field], kept.size()));
    if (!column.empty() && column.back().sample == position) column.pop_back();
    if (textOf(change.value) != (column.empty() ? "" : textOf(column.back().value)))
      column.push_back({change.field, position, change.value});
  }
  return columns;
}

/// The page unpacks only the segment at the cursor. Each starts with the last sample of the one
/// before, so that it also says what its own first sample changed.
std::string StateTrack::segmentsOf(std::span<const std::size_t> kept) const {
  const Columns columns = columnsAt(kept);
  std::vector<std::size_t> changesAt(kept.size());
  for (const auto& column : columns) {
    for (const Change& change : column) ++changesAt[change.sample];
  }
  // Each segment repeats the whole state, which is worth it only if it has more changes than that.
  const std::size_t segmentChanges = std::max<std::size_t>(8000, 3 * mostPresent_);
  JsonWriter out;
  out.beginArray();
  std::size_t first = 0;
  std::size_t changes = 0;
  for (std::size_t last = 0; last < kept.size(); ++last) {
    if (last > 0) changes += changesAt[last];
    if (changes < segmentChanges && last + 1 < kept.size()) continue;
    out.beginObject().member("first", first);
    out.member("fields", packed(segmentOf(columns, first, last))).endObject();
    first = last;
    changes = 0;
  }
  return out.endArray().text();
}

std::string StateTrack::segmentOf(const Columns& columns, std::size_t first,
                                  std::size_t last) const {
  // Like values compress better side by side, so each of these is an array over all fields.
  JsonWriter parents;  // How many fields back the parent is.
  JsonWriter labels;
  JsonWriter steps;  // For each change, how many samples it comes after the one before.
  JsonWriter values;
  std::vector<std::size_t> places(fields_.size());
  std::size_t count = 0;
  for (std::size_t number = 1; number < fields_.size(); ++number) {
    const auto& column = columns[number];
    auto change = std::ranges::upper_bound(column, first, {}, &Change::sample);
    if (change != column.begin() && std::prev(change)->value.size > 0) --change;
    if (change == column.end() || change->sample > last) continue;
    places[number] = ++count;
    parents.value(count - places[fields_[number].parent]);
    labels.value(clipped(fields_[number].label));
    steps.beginArray();
    values.beginArray();
    for (std::size_t before = first; change != column.end() && change->sample <= last; ++change) {
      const std::size_t position = std::max<std::size_t>(change->sample, first);
      steps.value(position - before);
      values.value(printable(textOf(change->value)));
      before = position;
    }
    steps.endArray();
    values.endArray();
  }
  return fmt::format("[[{}],[{}],[{}],[{}]]", parents.text(), labels.text(), steps.text(),
                     values.text());
}

bool StateTrack::write(JsonWriter& out, std::size_t budget) {
  const bool hadSamples = !sampling.wantedOf(samples_).empty();
  std::vector<std::size_t> kept;
  std::string segments;
  do {
    kept = sampling.wantedOf(samples_);
    segments = segmentsOf(kept);
  } while (segments.size() > budget && sampling.thinToFit(samples_, segments.size(), budget));
  if (kept.empty()) {
    out.null();
    return !hadSamples;
  }
  sampling.write(out.beginObject(), samples_, kept);
  out.member("isPartial", lister_.isPartial()).key("segments").raw(segments).endObject();
  return true;
}

}  // namespace replay::report
