#include "container/history.h"

#include <fmt/format.h>

#include <utility>

#include "container/byte_patch.h"
#include "container/json_patch.h"
#include "container/message_patch.h"
#include "core/error_from.h"
#include "core/limits.h"

namespace replay {
namespace {

/// The first byte of an entry. An empty entry means that nothing changed.
enum EntryKind : std::uint8_t { Whole, BytePatch, MessagePatch };

Buffer wholeEntryOf(Bytes view) {
  Buffer entry(view.size() + 1, Whole);
  std::ranges::copy(view, entry.begin() + 1);
  return entry;
}

void applyEntry(Bytes entry, Buffer& view) {
  if (entry.front() == BytePatch) return applyBytePatch(entry.subspan(1), view);
  if (entry.front() == MessagePatch) return applyMessagePatch(entry.subspan(1), view);
  malformed("an entry is of an unknown kind");
}

}  // namespace

Buffer HistoryEncoder::add(Buffer view) {
  if (previous_ == view) return {};
  entry_.clear();
  if (!previous_) previousJson_ = nullptr;
  // A view that does not fit its schema is stored whole, and so is one that grew suspiciously fast.
  const bool isPatched =
      previous_ && !errorFrom([&] { writePatch(*previous_, view); }) &&
      2 * view.size() <= limits::expansionOf(previous_->size() + entry_.size()) &&
      entry_.size() <= view.size();
  const bool isSame = isPatched && entry_.size() == 1;
  Buffer entry = isSame ? Buffer() : isPatched ? toBuffer(entry_.bytes()) : wholeEntryOf(view);
  previous_ = std::move(view);
  return entry;
}

void HistoryEncoder::writePatch(Bytes before, Bytes after) {
  if (const TypeTable* types = TypeTable::of(schema_)) {
    entry_.append(MessagePatch);
    writeMessagePatch(before, after, *types, entry_);
    return;
  }
  entry_.append(BytePatch);
  if (schema_.encoding() == Schema::Encoding::Json) {
    const Json* was =
        previousJson_ != nullptr ? previousJson_ : documents_[0].tryParse(asText(before));
    std::swap(documents_[0], documents_[1]);
    previousJson_ = documents_[0].tryParse(asText(after));
    if (was != nullptr && previousJson_ != nullptr)
      return writeJsonPatch(before, *was, after, *previousJson_, entry_);
  }
  writeBytePatch(before, after, entry_);
}

void ViewTracker::follow(const TickRecord& record) {
  const bool followsOn = isKnown_ && record.tick == tick_ + 1;
  const Bytes entry = record.history.value_or(Bytes());
  const bool isWhole = !entry.empty() && entry.front() == Whole;
  tick_ = record.tick;
  isKnown_ = record.history && (followsOn || isWhole || record.keyframe != nullptr);
  if (!isKnown_) return;
  if (isWhole || record.keyframe != nullptr) {
    const Bytes whole = isWhole ? entry.subspan(1) : record.keyframe->viewOrSave();
    view_.assign(whole.begin(), whole.end());
    unapplied_.clear();
    unappliedBytes_ = 0;
  } else if (!entry.empty()) {
    unapplied_.push_back(toBuffer(entry));
    unappliedBytes_ += sizeof(Buffer) + entry.size();
    // A fault in the history must not stop a reader that never asks for a view.
    if (unappliedBytes_ > 16 * limits::mebibyte) errorFrom([&] { view(); });
  }
}

std::optional<Bytes> ViewTracker::view() try {
  if (!isKnown_) return std::nullopt;
  unappliedBytes_ = 0;
  for (const Buffer& entry : std::exchange(unapplied_, {})) applyEntry(entry, view_);
  return view_;
} catch (const Error& error) {
  isKnown_ = false;
  throw Error(error.code() == ErrorCode::Limit ? ErrorCode::Limit : ErrorCode::Corrupt,
              fmt::format("its history up to tick {} is damaged: {}; `replay bless` renews it",
                          tick_.value, error.what()));
}

std::optional<Buffer> ViewTracker::wholeEntry() {
  std::optional<Bytes> whole;
  errorFrom([&] { whole = view(); });
  return whole ? std::optional(wholeEntryOf(*whole)) : std::nullopt;
}

}  // namespace replay
