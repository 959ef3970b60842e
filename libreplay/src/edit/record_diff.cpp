#include "edit/record_diff.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "container/record_kinds.h"
#include "core/bookkeeping.h"
#include "core/commands.h"
#include "core/type_table.h"
#include "sim/model_fit.h"

namespace replay {
namespace {

template <typename T>
std::string asJson(const T& value) {
  return JsonWriter().value(value).text();
}

template <typename T>
void compareField(std::string_view path, const T& a, const T& b, FieldDifferences& into) {
  if (a != b) into.add(path, asJson(a), asJson(b));
}

std::optional<std::string> optionalOf(const std::string* text) {
  return text != nullptr ? std::optional(*text) : std::nullopt;
}

void addBelow(const std::string& path, const FieldDifferences& inner, FieldDifferences& into) {
  for (const FieldDifference& field : inner.listed) {
    into.add(path + (field.path.starts_with('[') ? "" : ".") + field.path, field.a, field.b);
    if (into.total <= FieldDifferences::mostListed) into.listed.back().nullSide = field.nullSide;
  }
  into.total += inner.total - inner.listed.size();
}

/// Blobs are opaque, so their sizes and first differing byte say all that is useful.
void compareBlobs(const std::string& path, const Buffer* a, const Buffer* b,
                  FieldDifferences& into) {
  if (a == nullptr || b == nullptr || a->size() != b->size()) {
    const auto sizeOf = [](const Buffer* blob) {
      return blob != nullptr ? std::optional(blob->size()) : std::nullopt;
    };
    compareField(path + ".size", sizeOf(a), sizeOf(b), into);
  } else if (const auto [left, right] = std::ranges::mismatch(*a, *b); left != a->end()) {
    compareField(fmt::format("{}[0x{:04x}]", path, left - a->begin()), *left, *right, into);
  }
}

void compareAttachments(const std::string& path, std::span<const Attachment> a,
                        std::span<const Attachment> b, FieldDifferences& into) {
  std::map<std::string_view, std::pair<std::vector<const Buffer*>, std::vector<const Buffer*>>> all;
  for (const Attachment& each : a) all[each.name].first.push_back(&each.data);
  for (const Attachment& each : b) all[each.name].second.push_back(&each.data);
  for (auto& [name, sides] : all) {
    if (bookkeeping::isBookkeeping(name) || bookkeeping::isSpelling(name)) continue;
    const std::size_t count = std::max(sides.first.size(), sides.second.size());
    sides.first.resize(count);
    sides.second.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      compareBlobs(fmt::format("{}[{}]", path, name), sides.first[i], sides.second[i], into);
    }
  }
}

void compareConfigs(std::string_view a, std::string_view b, FieldDifferences& into) {
  const std::string_view left = a.empty() ? "{}" : a;
  const std::string_view right = b.empty() ? "{}" : b;
  if (JsonDocument().tryParse(left) == nullptr || JsonDocument().tryParse(right) == nullptr) {
    compareField("config", a, b, into);
    return;
  }
  const Schema json = Schema::json();
  addBelow("config", compareValues({json, asBytes(left)}, {json, asBytes(right)}), into);
}

void compareSchemas(std::string_view path, const Schema& a, const Schema& b,
                    FieldDifferences& into) {
  if (a == b) return;
  const char* remark = a.name() == b.name() ? ", with other fields" : "";
  into.add(path, asJson(a.name()), asJson(std::string(b.name()) + remark));
}

template <typename Range, typename Name>
std::string listOf(const Range& range, Name nameOf) {
  JsonWriter out;
  out.beginArray();
  for (const auto& each : range) out.value(nameOf(each));
  return out.endArray().text();
}

}  // namespace

void compareSetups(const Header& a, const Header& b, FieldDifferences& into) {
  compareField("model", a.model.name, b.model.name, into);
  compareField("content", a.model.content, b.model.content, into);
  compareField("seed", a.seed, b.seed, into);
  compareConfigs(a.config, b.config, into);
}

void compareStarts(const Header& a, const Header& b, FieldDifferences& into) {
  // A clip and its original start differently, yet may be the same game.
  if (a.firstTick == b.firstTick) {
    compareBlobs("startState", a.startState ? &*a.startState : nullptr,
                 b.startState ? &*b.startState : nullptr, into);
  }
}

bool eitherStartsLate(const Header& a, const Header& b) {
  const auto lacksStart = [](const Header& each) { return each.startState || each.startUnknown; };
  return a.firstTick != b.firstTick || lacksStart(a) || lacksStart(b);
}

void compareBuilds(const Header& a, const Header& b, FieldDifferences& into) {
  compareField("modelVersion", a.model.version, b.model.version, into);
  const auto [rateA, rateB] = std::pair(a.model.tickRate, b.model.tickRate);
  if (!isSameRate(rateA, rateB)) {
    into.add("tickRate", fmt::format("[{},{}]", rateA.ticks, rateA.seconds),
             fmt::format("[{},{}]", rateB.ticks, rateB.seconds));
  }
  compareSchemas("commandSchema", a.model.commandSchema, b.model.commandSchema, into);
  compareSchemas("stateSchema", a.model.stateSchema, b.model.stateSchema, into);
}

bool compareHeaders(const Header& a, const Header& b, FieldDifferences& into) {
  const std::size_t before = into.total;
  compareSetups(a, b, into);
  compareStarts(a, b, into);
  const bool setUpDifferently = into.total != before;
  compareBuilds(a, b, into);
  compareField("firstTick", a.firstTick, b.firstTick, into);
  compareField("startMicroseconds", a.startMicroseconds, b.startMicroseconds, into);
  compareField("startUnknown", a.startUnknown, b.startUnknown, into);
  return setUpDifferently;
}

void compareMetadata(const Header& a, const Header& b, FieldDifferences& into) {
  std::map<std::string, std::pair<std::optional<std::string>, std::optional<std::string>>> metadata;
  for (const auto& [key, value] : a.metadata) metadata[key].first = value;
  for (const auto& [key, value] : b.metadata) metadata[key].second = value;
  for (const auto& [key, sides] : metadata) {
    compareField("metadata." + key, sides.first, sides.second, into);
  }
}

void compareHeaderAttachments(const Header& a, const Header& b, FieldDifferences& into) {
  compareAttachments("attachments", a.attachments, b.attachments, into);
}

void compareNotes(const TickRecord& a, const TickRecord& b, bool sameCommands,
                  FieldDifferences& into) {
  const auto path = [&](std::string_view part) {
    return fmt::format("ticks[{}].{}", a.tick.value, part);
  };
  if (a.microseconds != b.microseconds) {
    compareField(path("microseconds"), a.microseconds, b.microseconds, into);
  }
  if (sameCommands && !std::ranges::equal(a.rejections, b.rejections)) {
    for (std::size_t command = 0; command < a.commands.size(); ++command) {
      compareField(path(fmt::format("commands[{}].rejected", command)),
                   optionalOf(rejectionOf(a, command)), optionalOf(rejectionOf(b, command)), into);
    }
  }
  if (!std::ranges::equal(a.markers, b.markers)) {
    const auto nameOf = [](const Marker& each) {
      return each.byModel ? each.name + " (by the model)" : each.name;
    };
    into.add(path("markers"), listOf(a.markers, nameOf), listOf(b.markers, nameOf));
  }
  if (!std::ranges::equal(a.attachments, b.attachments)) {
    compareAttachments(path("attachments"), a.attachments, b.attachments, into);
  }
  // diff() compares the sources and the states by itself. Each peer has its own rollbacks.
  forEachKind<kind::Joins, kind::TickLengths, kind::Rejections, kind::Hashes, kind::Markers,
              kind::Attachments, kind::History, kind::Rollbacks, kind::Keyframes>(
      [&]<typename Kind>(Kind each) {
        if (each.in(a).empty() && each.in(b).empty()) return;
        const std::string left = textOfRecords<Kind>(each.in(a));
        const std::string right = textOfRecords<Kind>(each.in(b));
        if (left != right) into.add(path(Kind::facts.name), left, right);
      });
}

void compareEndings(const RecordReader& a, const RecordReader& b,
                    const std::array<ReplayExtent, 2>& extents, FieldDifferences& into) {
  const auto inA = a.sources().first(a.sources().size() - extents[0].predictedSources);
  const auto inB = b.sources().first(b.sources().size() - extents[1].predictedSources);
  using Names = std::set<std::string_view>;
  if (Names(inA.begin(), inA.end()) != Names(inB.begin(), inB.end()))
    into.add("sources", listOf(inA, std::identity()), listOf(inB, std::identity()));
  compareAttachments("trailer", a.ending().attachments, b.ending().attachments, into);
}

}  // namespace replay
