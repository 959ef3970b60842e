#include "suite/merge_sides.h"

#include "container/digest.h"
#include "core/bookkeeping.h"
#include "replay/error.h"

namespace replay {

AuthoredParts AuthoredParts::of(RecordReader& reader) {
  const Header& header = reader.header();
  Digest setup;
  setup.add(header.model.name);
  setup.add(header.seed);
  setup.add(header.config);
  setup.add(static_cast<std::uint64_t>(header.firstTick.value));
  if (header.startState) setup.add(*header.startState);

  Digest notes;
  for (const auto& [key, value] : header.metadata) notes.addCommand({}, key, asBytes(value));
  const auto addAttachments = [&](Tick tick, std::span<const Attachment> attachments) {
    for (const Attachment& each : attachments) {
      if (!bookkeeping::isBookkeeping(each.name)) notes.addCommand(tick, each.name, each.data);
    }
  };
  addAttachments({}, header.attachments);

  Digest commands;
  while (const TickRecord* record = reader.next()) {
    commands.add(record->microseconds ? std::uint64_t{*record->microseconds} : UINT64_MAX);
    for (const Command& command : record->commands)
      commands.addCommand(record->tick, reader.sources()[command.source], command.payload);
    for (const Marker& marker : record->markers) {
      if (!marker.byModel) notes.addCommand(record->tick, marker.name, {});
    }
    addAttachments(record->tick, record->attachments);
  }
  addAttachments({}, reader.ending().attachments);
  if (!reader.ending().complete) {
    throw Error(ErrorCode::BadInput, reader.name() + ": it is cut off; choose a side by hand");
  }
  return {setup.value(), commands.value(), notes.value()};
}

MergeChoice chooseSide(const std::optional<AuthoredParts>& base, const AuthoredParts& ours,
                       const AuthoredParts& theirs) {
  if (ours.commands != theirs.commands) return MergeChoice::CommandsDiffer;
  if (ours.setup != theirs.setup) return MergeChoice::SetupDiffers;
  if (ours.notes == theirs.notes || (base && base->notes == theirs.notes)) return MergeChoice::Ours;
  return base && base->notes == ours.notes ? MergeChoice::Theirs : MergeChoice::NotesDiffer;
}

}  // namespace replay
