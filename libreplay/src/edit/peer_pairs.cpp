#include "edit/peer_pairs.h"

#include <algorithm>
#include <cstring>

#include "core/endian.h"
#include "edit/record_diff.h"
#include "edit/shift_finder.h"
#include "sim/model_fit.h"

namespace replay {
namespace {

/// Most payloads and hashes are a few bytes, for which a call of memcmp costs more than the work.
inline bool areSameBytes(Bytes a, Bytes b) {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  constexpr std::size_t word = 8;
  if (size == usualHashBytes) return std::memcmp(a.data(), b.data(), usualHashBytes) == 0;
  if (size < word || size > 8 * word) return asText(a) == asText(b);
  const auto differingBitsAt = [&](std::size_t offset) {
    return loadLittle<std::uint64_t>(a.data() + offset) ^
           loadLittle<std::uint64_t>(b.data() + offset);
  };
  std::uint64_t bits = differingBitsAt(size - word);
  for (std::size_t offset = 0; offset + word < size; offset += word)
    bits |= differingBitsAt(offset);
  return bits == 0;
}

/// The record without what people added to it. Its markers are kept in `storage`.
TickRecord withoutAdditions(TickRecord record, std::vector<Marker>& storage) {
  std::ranges::copy_if(record.markers, std::back_inserter(storage), &Marker::byModel);
  record.markers = storage;
  record.attachments = {};
  return record;
}

/// In most ticks most files are exactly alike. So each tick sorts the files into sets that are, and
/// only pairs from two sets are looked at. A set's ticks are credited to its pairs when it changes.
class PeerWalk {
 public:
  explicit PeerWalk(std::span<RecordReader* const> readers) {
    const std::size_t count = readers.size();
    result_.all.resize(count * (count - 1) / 2);
    result_.evidence.resize(count);
    result_.damage.resize(count);
    differs_.resize(result_.all.size());
    for (RecordReader* reader : readers) {
      const std::size_t file = files_.size();
      files_.push_back({reader, StateTrail(reader->header().model.stateSchema), file});
      result_.extents.emplace_back(*reader);
      for (std::size_t other = 0; other < file; ++other) compareHeadersOf(other, file);
    }
  }

  PeerPairs run() {
    for (std::size_t file = 0; file < files_.size(); ++file) advance(file);
    while (const std::optional<Tick> tick = nextTick()) {
      if (sortIntoSets(*tick)) regroup();
      for (const std::size_t first : firsts_) files_[first].alike.addAlike(*files_[first].record);
      for (const auto& [a, b] : openPairs_) compare(a, b);
      for (std::size_t file = 0; file < files_.size(); ++file) {
        if (files_[file].set != absent) advance(file);
      }
    }
    creditSets();
    for (std::size_t b = 0; b < files_.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) finish(a, b);
    }
    return std::move(result_);
  }

 private:
  static constexpr std::size_t absent = SIZE_MAX;

  struct File {
    RecordReader* reader;
    StateTrail trail;
    std::size_t schemas;                 // The first file that has the same schemas.
    const TickRecord* record = nullptr;  // It is ahead of the others until they reach its start.
    std::vector<std::size_t> sources;    // For each of its sources, a number that all files share.
    std::size_t set = absent;            // The first file of its set, up to the tick before.
    std::size_t nextSet = absent;
    StateAgreement alike;  // In the first file of a set: the ticks since the sets last changed.
  };

  PeerPair& pairOf(std::size_t a, std::size_t b) { return result_.all[PeerPairs::at(a, b)]; }
  [[nodiscard]] const Header& headerOf(std::size_t file) const {
    return files_[file].reader->header();
  }

  void compareHeadersOf(std::size_t a, std::size_t b) {
    const ModelInfo& left = headerOf(a).model;
    const ModelInfo& right = headerOf(b).model;
    FieldDifferences setup;
    compareSetups(headerOf(a), headerOf(b), setup);
    pairOf(a, b).setUpDifferently = !setup.empty() || !isSameRate(left.tickRate, right.tickRate);
    pairOf(a, b).isOneGame = left.name == right.name;
    if (left.commandSchema == right.commandSchema && left.stateSchema == right.stateSchema)
      files_[b].schemas = files_[a].schemas;
  }

  void advance(std::size_t position) {
    File& file = files_[position];
    try {
      file.record = result_.extents[position].readNext(*file.reader);
    } catch (const Error& error) {
      file.record = nullptr;
      result_.damage[position] = error;
    }
    if (file.record == nullptr) return;
    if (file.sources.empty() || !file.record->joined.empty()) {
      for (const std::string& name : file.reader->sources().subspan(file.sources.size()))
        file.sources.push_back(
            sourceNumbers_.try_emplace(name, sourceNumbers_.size()).first->second);
    }
    file.trail.add(*file.record);
  }

  [[nodiscard]] std::optional<Tick> nextTick() const {
    std::optional<Tick> tick;
    for (const File& file : files_) {
      if (file.record != nullptr && (!tick || file.record->tick < *tick)) tick = file.record->tick;
    }
    return tick;
  }

  static bool areAlike(const File& left, const File& right) {
    const TickRecord& a = *left.record;
    const TickRecord& b = *right.record;
    const auto sameHash = [](const Hash& one, const Hash& other) {
      return one.span == other.span && areSameBytes(one.value, other.value) &&
             one.channel == other.channel;
    };
    const auto sameCommand = [&](const Command& one, const Command& other) {
      return left.sources[one.source] == right.sources[other.source] &&
             areSameBytes(one.payload, other.payload);
    };
    return std::ranges::equal(a.hashes, b.hashes, sameHash) && left.schemas == right.schemas &&
           a.microseconds == b.microseconds &&
           std::ranges::equal(a.commands, b.commands, sameCommand) &&
           std::ranges::equal(a.rejections, b.rejections) &&
           std::ranges::equal(a.markers, b.markers) &&
           (a.history && b.history ? areSameBytes(*a.history, *b.history)
                                   : !a.history && !b.history) &&
           (a.keyframe != nullptr && b.keyframe != nullptr
                ? areSameBytes(a.keyframe->viewOrSave(), b.keyframe->viewOrSave())
                : a.keyframe == b.keyframe);
  }

  /// Returns whether the sets are not those of the tick before.
  bool sortIntoSets(Tick tick) {
    bool haveChanged = false;
    firsts_.clear();
    for (std::size_t position = 0; position < files_.size(); ++position) {
      File& file = files_[position];
      file.nextSet = absent;
      if (file.record != nullptr && file.record->tick == tick) {
        const auto found = std::ranges::find_if(
            firsts_, [&](std::size_t first) { return areAlike(files_[first], file); });
        file.nextSet = found != firsts_.end() ? *found : firsts_.emplace_back(position);
      }
      haveChanged = haveChanged || file.nextSet != file.set;
    }
    return haveChanged || std::exchange(hasPairEnded_, false);
  }

  void creditSets() {
    for (std::size_t b = 0; b < files_.size(); ++b) {
      const std::size_t set = files_[b].set;
      if (set == absent) continue;
      result_.evidence[b].merge(files_[set].alike);
      for (std::size_t a = set; a < b; ++a) {
        if (files_[a].set == set) pairOf(a, b).states.addAlike(files_[set].alike);
      }
    }
    for (File& file : files_) file.alike = {};
  }

  void regroup() {
    creditSets();
    openPairs_.clear();
    for (std::size_t b = 0; b < files_.size(); ++b) {
      files_[b].set = files_[b].nextSet;
      for (std::size_t a = 0; a < b && files_[b].set != absent; ++a) {
        PeerPair& pair = pairOf(a, b);
        if (files_[a].set == absent || !pair.isOneGame || pair.states.isDone()) continue;
        pair.sharesTicks = true;
        // A pair that has parted waits for states, which may well come in ticks that are alike.
        if (files_[a].set != files_[b].set || pair.states.firstDifferentTick())
          openPairs_.emplace_back(a, b);
      }
    }
  }

  void compare(std::size_t a, std::size_t b) {
    PeerPair& pair = pairOf(a, b);
    comparingAt(*files_[a].reader, *files_[b].reader, files_[a].record->tick, [&] {
      if (!pair.firstInputTick && !pair.states.firstDifferentTick()) compareInputs(a, b);
      pair.states.compare(files_[a].trail, files_[b].trail);
    });
    hasPairEnded_ = hasPairEnded_ || pair.states.isDone();
  }

  void compareInputs(std::size_t a, std::size_t b) {
    PeerPair& pair = pairOf(a, b);
    const File& left = files_[a];
    const File& right = files_[b];
    auto& differ = differs_[PeerPairs::at(a, b)];
    if (!differ) differ = std::make_unique<CommandDiffer>(*left.reader, *right.reader);
    const auto differences = differ->compare(*left.record, *right.record);
    if (!differences.empty()) {
      ShiftFinder listing(*left.reader, *right.reader, pair.commands);
      listing.add(left.record, right.record, differences);
      listing.finish();
    }
    if (!differences.empty() || left.record->microseconds != right.record->microseconds) {
      pair.firstInputTick = left.record->tick;
    } else if (pair.firstOutcomeTick) {
      return;
    }
    std::array<std::vector<Marker>, 2> markers;
    compareNotes(withoutAdditions(*left.record, markers[0]),
                 withoutAdditions(*right.record, markers[1]), differences.empty(), pair.notes);
    if (!pair.firstInputTick && !pair.notes.empty()) pair.firstOutcomeTick = left.record->tick;
  }

  void finish(std::size_t a, std::size_t b) {
    PeerPair& pair = pairOf(a, b);
    pair.states.finish();
    // A tick in which the game failed has no outcomes, and no hash follows it.
    const bool haveStates = result_.evidence[a].latest() || result_.evidence[b].latest();
    if (haveStates && pair.firstOutcomeTick >
                          std::min(result_.evidence[a].latest(), result_.evidence[b].latest())) {
      pair.firstOutcomeTick.reset();
      pair.notes = {};
    }
    // A save may hold what is a peer's own, so it counts only if nothing better was compared.
    if (pair.states.agreement().latest() || pair.states.firstDifferentTick()) return;
    FieldDifferences start;
    compareStarts(headerOf(a), headerOf(b), start);
    pair.setUpDifferently = pair.setUpDifferently || !start.empty();
  }

  std::vector<File> files_;
  PeerPairs result_;
  std::vector<std::unique_ptr<CommandDiffer>> differs_;  // Each pair gets one when it needs it.
  std::map<std::string, std::size_t> sourceNumbers_;
  std::vector<std::size_t> firsts_;  // The first file of each set.
  std::vector<std::pair<std::size_t, std::size_t>> openPairs_;
  bool hasPairEnded_ = false;
};

}  // namespace

std::optional<Tick> PeerPair::partingTick() const {
  std::optional<Tick> first;
  for (const auto& tick : {firstInputTick, firstOutcomeTick, states.firstDifferentTick()}) {
    if (tick && (!first || tick < first)) first = tick;
  }
  return first;
}

PeerRelation PeerPair::relation() const {
  if (setUpDifferently || partingTick()) return PeerRelation::Differ;
  return sharesTicks ? PeerRelation::Agree : PeerRelation::NotCompared;
}

PeerPairs comparePeerPairs(std::span<RecordReader* const> readers) {
  return PeerWalk(readers).run();
}

}  // namespace replay
