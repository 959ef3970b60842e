#include "report/state_track.h"

#include <fmt/format.h>

#include "report/packing.h"

namespace replay::report {
namespace {

/// A value that is cut ends in a checksum, so that the page still sees it change or differ.
std::string shortened(std::string_view value) {
  std::string start = clipped(value, StateFields::longestValue);
  if (value.size() <= StateFields::longestValue) return start;
  return fmt::format("{} ({} bytes, checksum {:08x})", start, value.size(),
                     crc32Of(asBytes(value)));
}

}  // namespace

void StateTrack::add(const Sample& sample, TypedValue state) {
  // This bounds the time that a game with a large state takes.
  constexpr std::size_t mostBytesRead = std::size_t{100} << 20;
  sampling.thinTo(static_cast<std::int64_t>(mostBytesRead / (state.bytes.size() + 1)));

  std::vector<std::size_t> present;
  lister_.list(state, [&](std::size_t parent, std::string_view label, std::string_view value) {
    return present.emplace_back(setField(parent, label, value));
  });
  for (const std::size_t number : std::exchange(present_, std::move(present))) {
    Field& field = fields_[number];
    if (field.lastSample == samples_.size()) continue;
    field.value.clear();
    field.changes.push_back({samples_.size(), ""});
  }
  samples_.push_back(sample);
  mostPresent_ = std::max(mostPresent_, present_.size());

  // The page could not hold so many changes, so collecting them would only take memory.
  if (bytes_ > nextThinningBytes_) {
    sampling.thinTo(sampling.evenCount() / 2);
    nextThinningBytes_ += std::size_t{16} << 20;
  }
}

std::size_t StateTrack::findField(std::size_t parent, std::string_view label) {
  // Nearly every field follows the same one as in the last sample, which saves looking it up.
  std::size_t number = fields_[previous_].next;
  if (number == 0 || fields_[number].parent != parent || fields_[number].label != label) {
    number =
        numbers_.try_emplace(fmt::format("{} {}", parent, label), fields_.size()).first->second;
    if (number == fields_.size()) {
      fields_.push_back({parent, std::string(label)});
      bytes_ += 2 * sizeof(Field) + 2 * label.size();
    }
    fields_[previous_].next = number;
  }
  return previous_ = number;
}

std::size_t StateTrack::setField(std::size_t parent, std::string_view label,
                                 std::string_view value) {
  const std::size_t number = findField(parent, label);
  Field& field = fields_[number];
  field.lastSample = samples_.size();
  if (field.value != value) {
    field.value = value;
    field.changes.push_back({samples_.size(), shortened(value)});
    bytes_ += sizeof(Change) + value.size();
  }
  return number;
}

std::vector<StateTrack::Column> StateTrack::columnsAt(std::span<const std::size_t> kept) const {
  std::vector<Column> columns(fields_.size());
  for (std::size_t number = 1; number < fields_.size(); ++number) {
    Column& column = columns[number];
    for (const Change& change : fields_[number].changes) {
      const auto position =
          static_cast<std::size_t>(std::ranges::lower_bound(kept, change.sample) - kept.begin());
      if (position == kept.size()) break;
      if (!column.empty() && column.back().first == position) column.pop_back();
      if (change.value != (column.empty() ? "" : column.back().second))
        column.emplace_back(position, change.value);
    }
  }
  return columns;
}

/// The page unpacks only the segment at the cursor. Each starts with the last sample of the one
/// before, so that it also says what its own first sample changed.
std::string StateTrack::segmentsOf(std::span<const std::size_t> kept) const {
  const std::vector<Column> columns = columnsAt(kept);
  std::vector<std::size_t> changesAt(kept.size());
  for (const Column& column : columns) {
    for (const auto& change : column) ++changesAt[change.first];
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

std::string StateTrack::segmentOf(const std::vector<Column>& columns, std::size_t first,
                                  std::size_t last) const {
  // Like values compress better side by side, so each of these is an array over all fields.
  JsonWriter parents;  // How many fields back the parent is.
  JsonWriter labels;
  JsonWriter steps;  // For each change, how many samples it comes after the one before.
  JsonWriter values;
  std::vector<std::size_t> places(fields_.size());
  std::size_t count = 0;
  for (std::size_t number = 1; number < fields_.size(); ++number) {
    const Column& column = columns[number];
    auto change = std::ranges::upper_bound(column, first, {}, &Column::value_type::first);
    if (change != column.begin() && !std::prev(change)->second.empty()) --change;
    if (change == column.end() || change->first > last) continue;
    places[number] = ++count;
    parents.value(count - places[fields_[number].parent]);
    labels.value(clipped(fields_[number].label));
    steps.beginArray();
    values.beginArray();
    for (std::size_t before = first; change != column.end() && change->first <= last; ++change) {
      const std::size_t position = std::max(change->first, first);
      steps.value(position - before);
      values.value(change->second);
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
  } while (segments.size() > budget && sampling.thin());
  if (kept.empty()) {
    out.null();
    return !hadSamples;
  }
  sampling.write(out.beginObject(), samples_, kept);
  out.member("isPartial", lister_.isPartial()).key("segments").raw(segments).endObject();
  return true;
}

}  // namespace replay::report
