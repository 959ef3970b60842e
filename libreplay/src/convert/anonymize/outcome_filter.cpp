#include <capnp/any.h>
#include <fmt/format.h>

#include <utility>

#include "container/history.h"
#include "container/tick_buffer.h"
#include "convert/anonymize/filters.h"
#include "convert/anonymize/text_shapes.h"
#include "convert/anonymize/value_scrubber.h"
#include "core/error_from.h"
#include "core/packed.h"
#include "edit/filter_reader.h"
#include "replay/capnp.h"

namespace replay {
namespace {

using enum Aliases::Match;

/// What would have to change is dropped. Changed, it would be evidence that
/// the game never gave, and the replay would fail on a correct game.
class OutcomeFilter final : public FilterReader {
 public:
  OutcomeFilter(std::vector<std::unique_ptr<RecordReader>> steps,
                std::unique_ptr<Anonymizing> shared)
      : FilterReader(*steps.back()),
        shared_(std::move(shared)),
        steps_(std::move(steps)),
        values_(*shared_->scrubber, shared_->places) {
    values_.isRenamed = true;
  }

  const TickRecord* next() override {
    const TickRecord* record = original_.next();
    if (record == nullptr) {
      if (!std::exchange(isFinished_, true)) shared_->places.finish();
      return nullptr;
    }
    if (holdsOnlyHashes(*record)) return record;
    tick_.assign(*record);
    for (Rejection& each : tick_.rejections) {
      // An empty reason agrees with any that the game gives.
      const bool changes = values_.text(place::rejections, each.reason, Anywhere) != each.reason;
      if (drops(changes, "reasons for rejections")) each.reason.clear();
    }
    std::erase_if(tick_.markers, [&](const Marker& each) {
      return each.byModel && drops(values_.text(gameMarkers_, each.name, WholeWords) != each.name,
                                   "markers that the game made");
    });
    scrubChannels(*record);
    scrubKeyframe();
    scrubHistory(*record);
    return &tick_.record();
  }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return original_.tickCount(); }

 private:
  /// Most ticks have nothing to search, and need no copy.
  [[nodiscard]] bool holdsOnlyHashes(const TickRecord& record) const {
    const auto isKnown = [&](const Hash& hash) { return keptChannels_.contains(hash.channel); };
    return record.rejections.empty() && record.markers.empty() && record.keyframe == nullptr &&
           !record.history && !hasHistory_ && std::ranges::all_of(record.hashes, isKnown);
  }
  bool drops(bool hasToChange, std::string_view what) {
    if (hasToChange)
      shared_->scrubber->noteRemoved(fmt::format("{}, for a name or blanked text in them", what));
    return hasToChange;
  }
  bool hasToChange(Bytes view) {
    return values_.value(place::state, header_.model.stateSchema, view).has_value();
  }

  /// A game may have a channel for each player, such as `hand_ida`.
  [[nodiscard]] bool isPlainChannel(std::string_view name) const {
    const Scrubber& scrubber = *shared_->scrubber;
    const std::string_view last = name.substr(name.find_last_of("_-") + 1);
    return values_.isSchemaName(name) &&
           (!scrubber.isOwnGame || isOneWord(name) || endsInFieldWord(name) ||
            isRole(last, scrubber.lastSeat) || scrubber.aliases.isAlias(last));
  }

  void scrubChannels(const TickRecord& record) {
    tick_.clearHashes();
    for (const Hash& hash : record.hashes) {
      const bool stays = keptChannels_.contains(hash.channel) || hash.channel.empty() ||
                         isPlainChannel(hash.channel) ||
                         values_.text(place::channels, hash.channel, WholeWords) == hash.channel;
      if (!drops(!stays, "channels")) tick_.addHash(hash);
    }
    for (const Hash& hash : tick_.record().hashes) keptChannels_.emplace(hash.channel);
  }

  void scrubKeyframe() {
    if (!tick_.keyframe) return;
    Keyframe& keyframe = *tick_.keyframe;
    if (drops(hasToChange(keyframe.viewOrSave()), "keyframes")) return tick_.keyframe.reset();
    if (!keyframe.view) return;
    const Schema schema = schemaOfSave(keyframe.save, header_.model.stateSchema);
    if (!drops(values_.value(place::save, schema, keyframe.save).has_value(), "keyframes' saves"))
      return;
    keyframe.save.clear();
    keyframe.canResume = false;
  }

  void scrubHistory(TickRecord record) try {
    const bool followsOn = std::exchange(hasHistory_, false);
    // The tracker would take the keyframe in place of the entry, which would then go unread.
    if (followsOn) record.keyframe = nullptr;
    views_.add(record);
    const std::optional<Bytes> view = views_.viewToParse();
    const bool isSame = followsOn && view && record.history->empty();
    hasHistory_ = isSame || (view && !drops(hasToChange(*view), "history entries"));
    if (!hasHistory_) {
      tick_.history.reset();
    } else if (!followsOn) {
      tick_.history = views_.wholeEntry();
    }
  } catch (const Error& error) {
    throw error.in(name());
  }

  std::unique_ptr<Anonymizing> shared_;
  std::vector<std::unique_ptr<RecordReader>> steps_;
  ValueScrubber values_;
  const Places::Path gameMarkers_ = fmt::format("{}.game", place::markers);
  StringSet keptChannels_;
  ViewTracker views_;
  bool hasHistory_ = false;  // Whether the last tick kept its entry, which the next one patches.
  bool isFinished_ = false;
  TickBuffer tick_;
};

}  // namespace

Schema schemaOfSave(Bytes save, const Schema& stateSchema) {
  if (packed::isPacked(save) || JsonDocument().tryParse(asText(save)) != nullptr)
    return Schema::json();
  bool fits = false;
  errorFrom([&] {
    if (TypeTable::of(stateSchema) == nullptr) return;
    const Buffer again = stateSchema.fromJson(stateSchema.toJson(save));
    // A message's objects may lie in any order, unless it is in Cap'n Proto's canonical form.
    fits = again.size() == save.size() ||
           std::ranges::equal((*Decoded<capnp::AnyStruct>(again)).canonicalize().asBytes(), save);
  });
  return fits ? stateSchema : Schema();
}

std::unique_ptr<RecordReader> withOutcomesScrubbed(std::vector<std::unique_ptr<RecordReader>> steps,
                                                   std::unique_ptr<Anonymizing> shared) {
  return std::make_unique<OutcomeFilter>(std::move(steps), std::move(shared));
}

}  // namespace replay
