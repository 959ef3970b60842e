#include <fmt/format.h>

#include <utility>

#include "container/crash_record.h"
#include "container/rollbacks.h"
#include "container/tick_buffer.h"
#include "convert/anonymize/filters.h"
#include "convert/anonymize/text_shapes.h"
#include "convert/anonymize/value_scrubber.h"
#include "core/bookkeeping.h"
#include "core/kind_finder.h"
#include "core/text.h"
#include "edit/filter_reader.h"

namespace replay {
namespace {

using enum Aliases::Match;

class InputFilter final : public FilterReader {
 public:
  InputFilter(RecordReader& original, Anonymizing& shared)
      : FilterReader(original),
        report_(shared.report),
        places_(shared.places),
        scrubber_(*shared.scrubber),
        values_(scrubber_, places_),
        kindOf_(header_.model.commandSchema) {
    scrubber_.scrubHeader(header_);
    report_.people = static_cast<std::int64_t>(scrubber_.aliases.people());
    values_.isRenamed = !scrubber_.isOwnGame;
    scrubModel();
    scrubConfig();
    scrubMetadata();
    values_.isRenamed = false;
    scrubStartState();
    const Header& was = original_.header();
    if (rename(header_.sources) || header_.config != was.config ||
        header_.startState != was.startState) {
      noteChange(header_.firstTick);
    }
    scrubAll(header_.attachments);
  }

  const TickRecord* next() override {
    const TickRecord* record = original_.next();
    if (record == nullptr) return finish();
    tick_.assignWithoutCommands(*record);
    if (rename(tick_.joined)) noteChange(tick_.tick);
    for (std::size_t position = 0; position < record->commands.size(); ++position)
      addCommand(*record, position);
    if (record->rollbacks) {
      tick_.rollbacks = filterDiscarded(*record->rollbacks, record->tick,
                                        std::bind_front(&InputFilter::keepsDiscarded, this));
    }
    if (report_.firstChangedTick) dropStaleOutcomes(*record);
    for (Marker& marker : tick_.markers) {
      if (!marker.byModel)
        marker.name = values_.text(addedMarkers_, marker.name, Anywhere).value_or("marker");
    }
    scrubAll(tick_.attachments);
    dropUnsearchedKinds();
    return &tick_.record();
  }
  [[nodiscard]] std::span<const std::string> sources() const override { return sources_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return original_.tickCount(); }

 private:
  void noteChange(Tick tick) { report_.firstChangedTick = report_.firstChangedTick.value_or(tick); }

  /// Returns whether any name changed.
  bool rename(std::vector<std::string>& joined) {
    bool hasChanged = false;
    for (std::string& name : joined) {
      sources_.push_back(aliasOf(name));
      hasChanged |= std::exchange(name, sources_.back()) != sources_.back();
    }
    return hasChanged;
  }

  std::string aliasOf(const std::string& source) {
    std::string name = scrubber_.aliases.of(source);
    if (scrubber_.aliases.isAlias(name) || isRole(name, scrubber_.lastSeat)) return name;
    // A format's scrubber knows only the players that the header lists.
    scrubber_.aliases.add(name, scrubber_.aliases.numbered(1));
    ++report_.people;
    return scrubber_.aliases.of(name);
  }

  /// The game knows its replays by these three, so no name in them is replaced.
  void scrubModel() {
    const auto settle = [&](std::string_view part, std::string& text, bool isPlain) {
      const std::string path = fmt::format("{}.{}", place::model, part);
      isPlain = (isPlain || values_.isVocabulary(path, text)) && !scrubber_.aliases.occursIn(text);
      if ((!isPlain || places_.blanksExactly(path)) && places_.blanksText(path, text))
        text = part == "name" ? "game" : "";
    };
    ModelInfo& model = header_.model;
    settle("name", model.name, !scrubber_.isOwnGame || isIdentifier(model.name));
    settle("version", model.version, isVersionOrChecksum(model.version));
    settle("content", model.content, isVersionOrChecksum(model.content));
  }

  void scrubConfig() {
    std::string& config = header_.config;
    if (JsonDocument().tryParse(config) == nullptr) {
      config = values_.text(place::config, config, WholeWords).value_or("");
    } else if (const auto changed = values_.value(place::config, Schema::json(), asBytes(config))) {
      config = asText(*changed);
    }
  }

  /// No game is given the metadata, so that of a game which we do not know is simply removed.
  void scrubMetadata() {
    for (const auto& [key, value] : std::exchange(header_.metadata, {})) {
      const std::string path = fmt::format("{}.{}", place::metadata, key);
      const bool isKnown = values_.isVocabulary(path, value) && !places_.blanksExactly(path) &&
                           (scrubber_.aliases.isAlias(value) || !scrubber_.aliases.occursIn(value));
      if (scrubber_.standIns.contains(key) && !places_.keeps(path)) {
        header_.metadata.emplace(key, scrubber_.standIns.at(key));
        scrubber_.noteRemoved(fmt::format("the text of the metadata \"{}\"", key));
      } else if (isKnown) {
        header_.metadata.emplace(key, value);
      } else if (scrubber_.isOwnGame ? places_.keeps(path) : !places_.blanksText(path, value)) {
        header_.metadata.emplace(scrubber_.aliases.replacedIn(key, WholeWords),
                                 scrubber_.aliases.replacedIn(value, Anywhere));
      } else {
        scrubber_.noteRemoved(fmt::format("the metadata \"{}\"", key));
      }
    }
  }

  void scrubStartState() {
    std::optional<Buffer>& start = header_.startState;
    if (!start) return;
    const Schema schema = schemaOfSave(*start, header_.model.stateSchema);
    std::optional<Buffer> changed = values_.value(place::startState, schema, *start);
    if (!changed) return;
    header_.startUnknown = changed->empty();
    start = header_.startUnknown ? std::nullopt : std::move(changed);
  }

  ValueScrubber::ScrubbedCommand scrub(Bytes payload) {
    return values_.command(kindOf_, header_.model.commandSchema, payload);
  }

  void addCommand(const TickRecord& record, std::size_t position) {
    const Command& command = record.commands[position];
    const auto [isDropped, changed] = scrub(command.payload);
    if (isDropped) {
      ++report_.droppedChat;
      noteChange(record.tick);
      return;
    }
    if (changed) noteChange(record.tick);
    tick_.addInPlaceOf({command.source, changed ? *changed : command.payload}, record, position);
  }

  /// No outcome depends on a discarded play, so a change in one leaves them all valid.
  bool keepsDiscarded(DiscardedCommand& command) {
    if (values_.dropsAsChat(kindOf_(command.payload))) return false;
    command.source = aliasOf(command.source);
    if (auto changed = scrub(command.payload).changed) command.payload = std::move(*changed);
    return true;
  }

  void dropStaleOutcomes(const TickRecord& record) {
    // Nothing could renew the checksums of a real game, and they serve to compare two copies.
    const auto stays = [&](const Hash& hash) {
      return !scrubber_.isOwnGame && !hash.channel.empty();
    };
    if (std::ranges::all_of(record.hashes, stays)) tick_.clearHashes();
    if (tick_.dropDerived()) report_.droppedOutcomes = true;
    for (const Hash& hash : record.hashes) {
      if (stays(hash)) tick_.addHash(hash);
    }
  }

  /// The two filters search the kinds that are listed here. Any other might hold a name.
  void dropUnsearchedKinds() {
    forEachKind<kind::Joins, kind::TickLengths, kind::Rejections, kind::Hashes, kind::Markers,
                kind::Attachments, kind::History, kind::Rollbacks, kind::Keyframes>([&](auto each) {
      if (tick_.dropIf(each, [](const auto& /*any*/) { return true; }))
        scrubber_.noteRemoved(fmt::format("its {}", each.facts.name));
    });
  }

  void scrubAll(std::vector<Attachment>& attachments) {
    for (Attachment& each : std::exchange(attachments, {})) {
      if (keepsScrubbed(each)) attachments.push_back(std::move(each));
    }
  }

  bool keepsScrubbed(Attachment& attachment) {
    // These hold only numbers and the names of AIs, and are untrue of other commands.
    if (attachment.name == bookkeeping::recipe || attachment.name == bookkeeping::rejections)
      return !report_.firstChangedTick;
    const Scrubber::Fate fate = scrubber_.scrubAttachment(attachment, header_.metadata);
    if (fate != Scrubber::Fate::Unknown) return fate == Scrubber::Fate::Harmless;
    attachment.name = scrubber_.aliases.replacedIn(attachment.name, Anywhere);
    const std::string path = fmt::format("{}.{}", place::attachments, attachment.name);
    const std::string_view bytes = asText(attachment.data);
    if (!isUtf8(bytes) || bytes.find('\0') != std::string_view::npos)
      return !places_.blanksBytes(path);
    attachment.data = toBuffer(asBytes(scrubber_.aliases.replacedIn(bytes, Anywhere)));
    return !places_.blanksText(path, asText(attachment.data));
  }

  /// The recording did end so, whatever its players are now called.
  void scrubCrash(Crash& crash) {
    const auto scrub = [&](std::string_view part, std::string& text, bool namesCode) {
      const std::string path = fmt::format("{}.{}", place::crash, part);
      const bool isPlain = namesCode && !places_.blanksExactly(path) &&
                           !scrubber_.aliases.occursIn(text) &&
                           text.find_first_of(" @") == std::string::npos;
      if (!text.empty() && !isPlain) text = values_.text(path, text, Anywhere).value_or("");
    };
    scrub("type", crash.type, true);
    scrub("message", crash.message, false);
    for (StackFrame& frame : crash.stack) {
      for (std::string* text : {&frame.function, &frame.file, &frame.module})
        scrub("stack", *text, true);
    }
  }

  const TickRecord* finish() {
    ending_ = original_.ending();
    Crashes crashes = Crashes::of(ending_);
    Crashes().storeIn(ending_);
    scrubAll(ending_.attachments);
    if (crashes.survived) scrubCrash(*crashes.survived);
    if (crashes.fatal) scrubCrash(*crashes.fatal);
    crashes.storeIn(ending_);
    if (!ending_.unknownBlocks.empty() && !places_.keeps(place::unknownBlocks)) {
      ending_.unknownBlocks.clear();
      scrubber_.noteRemoved("blocks that only a newer version reads");
    }
    return nullptr;
  }

  AnonymizeReport& report_;
  Places& places_;
  Scrubber& scrubber_;
  ValueScrubber values_;
  KindFinder kindOf_;
  const Places::Path addedMarkers_ = fmt::format("{}.added", place::markers);
  std::vector<std::string> sources_;
  TickBuffer tick_;
  Ending ending_;
};

}  // namespace

std::unique_ptr<RecordReader> withInputScrubbed(RecordReader& reader, Anonymizing& shared) {
  return std::make_unique<InputFilter>(reader, shared);
}

}  // namespace replay
