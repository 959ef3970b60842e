#include "container/history.h"

#include <fmt/format.h>

#include <utility>

#include "container/byte_patch.h"
#include "container/json_patch.h"
#include "core/error_from.h"
#include "core/limits.h"
#include "core/packed.h"
#include "core/work.h"

namespace replay {
namespace {

/// The first byte of an entry. An empty entry means that nothing changed.
enum EntryKind : std::uint8_t { Whole, BytePatch, MessagePatch };

bool looksLikeJsonText(Bytes view) {
  const std::size_t first = asText(view).substr(0, 64).find_first_not_of(" \t\r\n");
  return first == std::string_view::npos ? !view.empty() : view[first] == '{' || view[first] == '[';
}

/// A view that is only past the limit on work must not be taken for one that is lost.
void ignoringDamage(const auto& function) {
  const std::optional<Error> error = errorFrom(function);
  if (error && work::isRefusal(*error)) throw Error(*error);
}

}  // namespace

Bytes HistoryEncoder::add(Bytes view) {
  entry_.clear();
  if (hasPrevious_ && asText(previous_) == asText(view)) return {};
  // A view that does not fit its schema is stored whole, and so is one that grew suspiciously fast.
  const bool isPatched = std::exchange(hasPrevious_, false) &&
                         !errorFrom([&] { writePatch(previous_, view); }) &&
                         2 * view.size() <= limits::expansionOf(previous_.size() + entry_.size()) &&
                         entry_.size() <= view.size();
  if (!isPatched) {
    previousJson_ = nullptr;
    packed_.forget();
    entry_.clear();
    entry_.append(Whole);
    entry_.append(view);
  }
  if (isPatched && *entry_.data() == BytePatch && view.size() == previous_.size() &&
      entry_.size() < view.size() / 256) {
    applyBytePatch(entry_.bytes().subspan(1), previous_, spare_);
  } else {
    copyInto(previous_, view);
  }
  hasPrevious_ = true;
  wasWhole_ = !isPatched;
  // A message may have changed only its layout.
  return isPatched && entry_.size() == 1 ? Bytes() : entry_.bytes();
}

void HistoryEncoder::writePatch(Bytes before, Bytes after) {
  if (const TypeTable* types = TypeTable::of(schema_)) {
    // The patch skips what is unchanged, so a whole view has to be read through once.
    if (wasWhole_) {
      wire::Reader reader(before);
      wire::Builder copy;
      copy.reset(limits::blockBytes);
      copy.copyAny(0, reader, reader.root(), 0);
    }
    entry_.append(MessagePatch);
    messages_.write(before, after, *types, entry_);
    return;
  }
  entry_.append(BytePatch);
  const Json* was = std::exchange(previousJson_, nullptr);
  const bool isJson = schema_.isJson();
  if (isJson && packed::isPacked(before) && packed::isPacked(after))
    return packed_.write(before, after, entry_);
  packed_.forget();
  if (isJson && !packed::isPacked(before) && !packed::isPacked(after)) {
    if (was == nullptr) was = documents_[0].tryParse(asText(before));
    std::swap(documents_[0], documents_[1]);
    previousJson_ = documents_[0].tryParse(asText(after));
    if (was != nullptr && previousJson_ != nullptr)
      return writeJsonPatch(before, *was, after, *previousJson_, entry_);
  }
  writeBytePatch(before, after, entry_, samples_);
}

std::uint64_t HistoryWork::add(Bytes entry) {
  if (!entry.empty()) {
    const Bytes rest = entry.subspan(1);
    isMessage_ = entry.front() == MessagePatch;
    if (entry.front() == Whole) {
      viewSize_ = rest.size();
      isText_ = looksLikeJsonText(rest);
    }
    // Whoever applies a damaged patch reports it.
    if (entry.front() == BytePatch) errorFrom([&] { viewSize_ = sizeAfterPatch(rest); });
  }
  // A patched message has gaps, which may double its size.
  return isText_ ? work::ofTextView(viewSize_) : work::ofView(viewSize_) * (isMessage_ ? 2 : 1);
}

void ViewTracker::follow(const TickRecord& record) {
  // The limit is for one pass through the replay.
  if (record.tick < tick_) work_ = 0;
  if (record.tick != tick_) workOfTick_ = 0;
  workLimit_ = record.workLimit;
  const bool followsOn = isKnown_ && record.tick == tick_ + 1;
  const Bytes entry = record.history.value_or(Bytes());
  const bool isWhole = !entry.empty() && entry.front() == Whole;
  tick_ = record.tick;
  isKnown_ = record.history && (followsOn || isWhole || record.keyframe != nullptr);
  if (!isKnown_) return;
  if (isWhole || record.keyframe != nullptr) {
    copyInto(view_, isWhole ? entry.subspan(1) : record.keyframe->viewOrSave());
    isInMessage_ = false;
    unapplied_.clear();
  } else if (!entry.empty()) {
    appendVarint(unapplied_, entry.size());
    unapplied_.append(entry);
    // A fault in the history must not stop a reader that never asks for a view.
    if (unapplied_.size() > 16 * limits::mebibyte) ignoringDamage([&] { view(); });
  }
}

void ViewTracker::chargeForView(std::uint64_t amount) {
  if (amount > workOfTick_) work_ += amount - std::exchange(workOfTick_, amount);
  work::require(work_, workLimit_, "its history");
}

void ViewTracker::apply(Bytes entry) {
  if (entry.front() == MessagePatch) {
    if (!std::exchange(isInMessage_, true)) message_.assign(view_);
    return message_.apply(entry.subspan(1));
  }
  if (entry.front() != BytePatch) malformed("an entry is of an unknown kind");
  if (std::exchange(isInMessage_, false)) {
    message_.compact();
    copyInto(view_, message_.bytes());
  }
  applyBytePatch(entry.subspan(1), view_, spare_);
}

std::optional<Bytes> ViewTracker::view() try {
  if (!isKnown_) return std::nullopt;
  for (ByteCursor entries(unapplied_.bytes()); entries.left() != 0;) {
    apply(entries.take(entries.varint(UINT64_MAX)));
    workOfTick_ = 0;
    chargeForView(work::ofView(current().size()));
  }
  unapplied_.clear();
  chargeForView(work::ofView(current().size()));
  return current();
} catch (const Error& error) {
  isKnown_ = false;
  if (work::isRefusal(error)) throw;
  throw Error(error.code() == ErrorCode::Limit ? ErrorCode::Limit : ErrorCode::Corrupt,
              fmt::format("its history up to tick {} is damaged: {}; `replay bless` renews it",
                          tick_.value, error.what()));
}

std::optional<Bytes> ViewTracker::viewToParse() {
  const std::optional<Bytes> found = view();
  if (found && looksLikeJsonText(*found)) {
    work::require(work::ofTree(found->size()), workLimit_, "a state in its history");
    chargeForView(work::ofTextView(found->size()));
  }
  return found;
}

std::optional<Bytes> ViewTracker::compactView() {
  if (view() && isInMessage_) message_.compact();
  return view();
}

std::optional<Buffer> ViewTracker::wholeEntry() {
  std::optional<Bytes> whole;
  ignoringDamage([&] { whole = compactView(); });
  if (!whole) return std::nullopt;
  Buffer entry(whole->size() + 1, Whole);
  std::ranges::copy(*whole, entry.begin() + 1);
  return entry;
}

}  // namespace replay
