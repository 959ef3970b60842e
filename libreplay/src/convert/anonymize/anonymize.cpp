#include <utility>

#include "convert/anonymize/scrubber.h"
#include "convert/formats.h"
#include "core/kind_finder.h"
#include "edit/filter_reader.h"
#include "edit/tick_edits.h"

namespace replay {
namespace {

class AnonymousReplay final : public FilterReader {
 public:
  AnonymousReplay(RecordReader& original, std::unique_ptr<Scrubber> scrubber,
                  AnonymizeReport& report)
      : FilterReader(original),
        scrubber_(std::move(scrubber)),
        report_(report),
        kindOf_(header_.model.commandSchema) {
    scrubber_->scrubHeader(header_);
    report_.people = static_cast<std::int64_t>(aliases().people());
    rename(header_.sources);
    scrubAll(header_.attachments);
    if (aliases().occursIn(header_.config)) scrubber_->noteDoubt("the config");
    // These have to stay, or the game would no longer know the replay for its own.
    const ModelInfo& model = header_.model;
    if (aliases().occursIn(model.version + '\n' + model.content))
      scrubber_->noteDoubt("the model's version or content");
    for (const auto& [key, value] : header_.metadata) {
      if (aliases().occursIn(value)) scrubber_->noteDoubt("the metadata \"" + key + "\"");
    }
  }

  /// Reads the whole replay once, to see whether its hashes and states may depend on what changes.
  void decideOnOutcomes() {
    const Header& was = original_.header();
    bool isAffected = header_.config != was.config || header_.startState != was.startState;
    bool hasReadableState = false;
    const auto holdsName = [&](Bytes state) { return aliases().occursIn(asText(state)); };
    while (const TickRecord* record = isAffected ? nullptr : original_.next()) {
      for (const Command& command : record->commands) {
        const std::string kind(kindOf_(command.payload));
        isAffected =
            isAffected || scrubber_->isChat(kind) || scrubber_->scrubCommand(kind, command.payload);
      }
      if (aliases().empty()) continue;
      if (record->history) isAffected = isAffected || holdsName(*record->history);
      if (const Keyframe* keyframe = record->keyframe) {
        // A save apart from the view may be in any encoding.
        const bool isOpaque =
            was.model.stateSchema == Schema() || (keyframe->view && keyframe->canResume);
        isAffected = isAffected || isOpaque || holdsName(keyframe->viewOrSave());
        hasReadableState = true;
      }
    }
    dropsOutcomes_ = isAffected || (!aliases().empty() && !hasReadableState);
    rewound(original_);
  }

  const TickRecord* next() override {
    const TickRecord* record = original_.next();
    if (record == nullptr) return finish();
    assignWithoutCommands(tick_, *record);
    for (std::size_t position = 0; position < record->commands.size(); ++position) {
      const Command& command = record->commands[position];
      const std::string_view kind = kindOf_(command.payload);
      if (scrubber_->isChat(kind)) {
        ++report_.droppedChat;
        continue;
      }
      const std::optional<Buffer> changed = scrubber_->scrubCommand(kind, command.payload);
      addInPlaceOf(tick_, {command.source, changed ? *changed : command.payload}, *record,
                   position);
    }
    if (dropsOutcomes_ && dropOutcomes(tick_)) report_.droppedOutcomes = true;
    rename(tick_.joined);
    for (Rejection& each : tick_.rejections) each.reason = scrubbed(each.reason);
    for (Marker& each : tick_.markers) each.name = scrubbed(each.name);
    scrubAll(tick_.attachments);
    return &tick_.record();
  }
  [[nodiscard]] std::span<const std::string> sources() const override { return sources_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return original_.tickCount(); }

  std::unique_ptr<RecordReader> ownOriginal;  ///< If the original is a copy that can seek.

 private:
  [[nodiscard]] const Aliases& aliases() const { return scrubber_->aliases; }
  [[nodiscard]] std::string scrubbed(std::string_view text) const {
    return aliases().replacedIn(text, Aliases::Match::Anywhere);
  }
  void rename(std::vector<std::string>& joined) {
    for (std::string& name : joined) sources_.push_back(name = aliases().of(name));
  }
  void scrubAll(std::vector<Attachment>& attachments) {
    for (Attachment& each : std::exchange(attachments, {})) {
      if (scrubber_->scrubAttachment(each)) attachments.push_back(std::move(each));
    }
  }

  const TickRecord* finish() {
    ending_ = original_.ending();
    scrubAll(ending_.attachments);
    if (!std::exchange(ending_.unknownBlocks, {}).empty())
      scrubber_->noteRemoved("blocks that only a newer version reads");
    return nullptr;
  }

  std::unique_ptr<Scrubber> scrubber_;
  AnonymizeReport& report_;
  KindFinder kindOf_;
  bool dropsOutcomes_ = false;
  std::vector<std::string> sources_;
  TickBuffer tick_;
  Ending ending_;
};

}  // namespace

std::unique_ptr<RecordReader> anonymize(RecordReader& reader, AnonymizeReport& report) {
  report = {};
  for (const Format& format : allFormats()) {
    if (std::ranges::count(format.models, reader.header().model.name) == 0) continue;
    try {
      return std::make_unique<AnonymousReplay>(reader, format.scrubber(report), report);
    } catch (const Error& error) {
      throw naming(reader.name(), error);
    }
  }
  // A player may be named in a command long before joining, so all names are needed first.
  std::unique_ptr<RecordReader> copy = reader.canSeek() ? nullptr : scratchCopyOf(reader);
  RecordReader& seekable = copy ? *copy : reader;
  skipToEnding(seekable);
  auto scrubber = scrubberForOwnGame(report, seekable.sources());
  auto result = std::make_unique<AnonymousReplay>(rewound(seekable), std::move(scrubber), report);
  result->ownOriginal = std::move(copy);
  result->decideOnOutcomes();
  return result;
}

}  // namespace replay
