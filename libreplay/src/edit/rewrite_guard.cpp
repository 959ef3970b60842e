#include "edit/rewrite_guard.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "container/digest.h"
#include "container/history_spans.h"
#include "container/record_kinds.h"
#include "container/rollbacks.h"
#include "core/bookkeeping.h"
#include "core/model_json.h"
#include "edit/filter_reader.h"
#include "replay/error.h"

namespace replay {
namespace {

std::uint64_t setupOf(const Header& header) {
  Digest setup;
  setup.add(header.model.name);
  setup.add(header.model.content);
  JsonWriter schema;
  writeSchema(schema, header.model.commandSchema);
  setup.add(schema.text());
  setup.add(header.seed);
  setup.add(header.config);
  setup.add(static_cast<std::uint64_t>(header.firstTick.value));
  setup.add(static_cast<std::uint64_t>(header.startMicroseconds));
  setup.add(std::uint64_t{header.startUnknown});
  for (const std::string& source : header.sources) setup.add(source);
  if (header.startState) setup.add(*header.startState);
  return setup.value();
}

template <typename Map>
std::int64_t countIn(const Map& counts, const typename Map::key_type& key) {
  const auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

}  // namespace

class RewriteGuard::Collector final : public FilterReader {
 public:
  Collector(RecordReader& reader, bool sumsCommands)
      : FilterReader(reader), sumsCommands_(sumsCommands) {
    // A bless renews the name of the JavaScript engine along with the hashes that it gave.
    for (const auto& [key, value] : header_.metadata)
      addNote(fmt::format("the metadata \"{}\"", key), key == "engine" ? Bytes() : asBytes(value));
    addAttachments(header_.attachments);
  }

  const TickRecord* next() override {
    const TickRecord* record = hasEnded_ ? nullptr : original_.next();
    if (record != nullptr) addTick(*record);
    if (record == nullptr && !std::exchange(hasEnded_, true)) addEnding();
    return record;
  }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return original_.tickCount(); }

  const AuthoredRecords& all() {
    while (next() != nullptr) {
    }
    return found_;
  }

  // An edit may move rollbacks and change their commands, so they are only counted.
  RollbackCounts rollbacks;
  bool hasPredicted = false;

 private:
  void addEnding() {
    addAttachments(ending().attachments);
    for (const UnknownBlock& block : ending().unknownBlocks) {
      if (block.safeToCopy) addNote(fmt::format("the block \"{}\"", block.type), block.body);
    }
    for (const bool has : {counts_.of(kind::Keyframes()) > 0, found_.hasDefaultHashes})
      placedNotes_.add(std::uint64_t{has});
    for (const auto& [from, stop] : history_.all()) {
      placedNotes_.add(static_cast<std::uint64_t>(from.value));
      placedNotes_.add(static_cast<std::uint64_t>(stop.value_or(from).value));
    }
    found_.commands = commands_.value();
    found_.placedNotes = placedNotes_.value();
  }

  void addNote(const std::string& what, Bytes content) {
    Digest digest;
    digest.add(content);
    ++found_.notes[{what, digest.value()}];
    placedNotes_.addCommand(tick_, what, content);
  }

  void addAttachments(std::span<const Attachment> attachments) {
    for (const Attachment& each : attachments) {
      if (!bookkeeping::isBookkeeping(each.name))
        addNote(describeRecord<kind::Attachments>(each), each.data);
    }
  }

  void addCommands(const TickRecord& record) {
    commands_.add(static_cast<std::uint64_t>(tick_.value));
    forEachKind([&]<typename Kind>(Kind each) {
      if constexpr (Kind::facts.role == kind::Input) {
        if (!each.in(record).empty()) commands_.add(textOfRecords<Kind>(each.in(record)));
      }
    });
    for (const Command& command : record.commands)
      commands_.addCommand(tick_, sources()[command.source], command.payload);
  }

  void addTick(const TickRecord& record) {
    tick_ = record.tick;
    if (sumsCommands_) addCommands(record);
    forEachKind<kind::Attachments, kind::Rollbacks>([&]<typename Kind>(Kind each) {
      if constexpr (Kind::facts.role == kind::Authored || Kind::facts.role == kind::Either) {
        for (const auto& note : each.in(record)) {
          if (!isDerived<Kind>(note))
            addNote(describeRecord<Kind>(note), asBytes(textOfRecords<Kind>({&note, 1})));
        }
      }
    });
    addAttachments(record.attachments);
    if (record.rollbacks) addRollbacks(record, *record.rollbacks);
    for (const Hash& hash : record.hashes) addHash(hash);
    counts_.add(record);
    history_.add(record);
  }

  void addRollbacks(const TickRecord& record, Bytes entry) try {
    rollbacks.add(record);
    hasPredicted |= isPredicted(record);
    placedNotes_.addCommand(tick_, kind::Rollbacks::facts.name, entry);
  } catch (const Error& error) {
    throw error.at(record.tick).in(name());
  }

  void addHash(const Hash& hash) {
    if (hash.channel.empty()) {
      found_.hasDefaultHashes = true;
    } else if (!hash.byModel) {
      ++found_.channels[std::string(hash.channel)];
      placedNotes_.addCommand(tick_, hash.channel, hash.value);
    } else if (!found_.gameChannels.contains(hash.channel)) {
      found_.gameChannels.emplace(hash.channel);
    }
  }

  bool sumsCommands_;
  bool hasEnded_ = false;
  AuthoredRecords found_;
  Digest commands_;
  Digest placedNotes_;
  Tick tick_{-1};
  RecordCounts counts_;
  HistorySpans history_;
};

AuthoredRecords AuthoredRecords::of(RecordReader& reader) {
  AuthoredRecords records = RewriteGuard::Collector(reader, true).all();
  records.setup = setupOf(reader.header());
  return records;
}

RewriteGuard::RewriteGuard() = default;
RewriteGuard::~RewriteGuard() = default;

RecordReader& RewriteGuard::protect(RecordReader& original) {
  return *originals_.emplace_back(std::make_unique<Collector>(original, false));
}

RecordReader& RewriteGuard::check(RecordReader& result) {
  return *results_.emplace_back(std::make_unique<Collector>(result, false));
}

bool RewriteGuard::protectsHashes() const {
  return std::ranges::any_of(originals_,
                             [](const auto& original) { return original->all().hasDefaultHashes; });
}

std::vector<std::string> RewriteGuard::lost() {
  const AuthoredRecords& kept = results_.back()->all();
  const auto& keptNotes = results_.front()->all().notes;
  std::set<std::string> lost;
  decltype(kept.channels) channels;
  const Collector& result = *results_.front();
  std::int64_t loads = 0;
  for (const auto& collector : originals_) {
    const AuthoredRecords& original = collector->all();
    for (const auto& [note, count] : original.notes) {
      if (countIn(keptNotes, note) < count) lost.insert(note.first);
    }
    loads += collector->rollbacks.loads;
    // A result's predicted ticks are its last, and so those of the last original.
    if (collector->hasPredicted && (!result.hasPredicted || collector != originals_.back()))
      lost.insert("the mark that some ticks were only predicted");
    // In a game's own format, the named channels are the only hashes, and so the game's.
    if (!original.hasDefaultHashes) continue;
    for (const auto& [name, count] : original.channels) channels[name] += count;
  }
  if (result.rollbacks.loads < loads) lost.insert("rollbacks");
  for (const auto& [name, count] : channels) {
    if (countIn(kept.channels, name) < count && !kept.gameChannels.contains(name))
      lost.insert(fmt::format("hashes in the channel \"{}\"", name));
  }
  return {lost.begin(), lost.end()};
}

void RewriteGuard::requireNoLoss() {
  const std::vector<std::string> names = lost();
  if (names.empty()) return;
  throw Error(ErrorCode::Unsupported, originals_.front()->name(),
              fmt::format("it would lose {}; if that is not needed, remove it in the text form",
                          listOfLost(names)));
}

std::string listOfLost(std::span<const std::string> lost) {
  constexpr std::size_t mostShown = 5;
  const std::size_t shown = std::min(lost.size(), mostShown);
  return fmt::format("{}{}", fmt::join(lost.first(shown), ", "),
                     shown < lost.size() ? fmt::format(" and {} more", lost.size() - shown) : "");
}

}  // namespace replay
