#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "container/tick_order.h"
#include "convert/attachments.h"
#include "core/normaliser.h"
#include "os/file.h"
#include "replay/error.h"
#include "replay/stream.h"

namespace replay {

/// What a game's own format has a place for. Exporter refuses all else by name.
struct Capacity {
  /// Also what the names of its attachments start with, before a slash.
  std::string_view format;
  std::vector<std::string_view> models;
  /// Nothing for a format whose schema depends on the file, and which checks it by itself.
  std::optional<Schema> commandSchema;
  std::vector<std::string_view> hashChannels;
  std::vector<std::string_view> metadataKeys;
  bool config = false;
  bool metadata = false;  ///< With any key.
  bool seed = false;
  bool tickLengths = false;
};

/// The part that is the same for writing every game's own format.
class Exporter : public RecordWriter {
 public:
  /// Both put the file's name, and the tick if there is one, before errors.
  void write(const TickRecord& record) final;
  void finish(const Ending& ending) final;

 protected:
  /// `note` is as in WriteOptions.
  Exporter(std::unique_ptr<Output> output, const Header& header, Capacity capacity,
           std::function<void(const std::string&)> note = {});

  /// Gets every tick, skipped ones too.
  virtual void writeTick(const TickRecord& record) = 0;
  virtual void writeEnd(const Ending& ending) = 0;

  void put(std::string_view text);
  void put(Bytes bytes) { put(asText(bytes)); }
  /// Puts `text` at the start of a line, even if a kept line had no end.
  void putLines(std::string_view text, std::string_view lineEnd);
  /// Has putLines() take what was put last as the start of a line, as a byte order mark is.
  void markLineStart() { atLineStart_ = true; }
  void putAll(Input& input);
  /// Diverts what is put from now on to a scratch file, for a format whose first bytes depend on
  /// its last.
  void holdBack();
  /// Ends holdBack(), and gives what was put since.
  std::unique_ptr<Input> release();

  /// Checked against the schema, aligned and at its full size. Lasts until the next call.
  Bytes payloadOf(const Command& command) { return normalise_(command.payload); }
  [[nodiscard]] const std::string& sourceOf(const Command& command) const;
  [[nodiscard]] std::int64_t tickCount() const { return order_.count(); }
  /// `usual` for a tick with no length. Throws Error (Unsupported) for a fraction of one.
  [[nodiscard]] std::uint32_t millisecondsOf(const TickRecord& record, std::uint32_t usual) const;
  /// See endAttachment(). Null unless the replay still ends where it did.
  [[nodiscard]] const Buffer* findAtEnd(const Ending& ending, std::string_view name) const;
  /// Tells the user that `what` is left out, since it describes the run before an edit.
  void noteStale(std::string_view what) const;

 private:
  void checkHeader(const Header& header) const;
  void checkTick(const TickRecord& record) const;
  void checkAttachments(std::span<const Attachment> attachments) const;
  void refuseIf(bool present, std::string_view what) const;
  void flush();

  std::unique_ptr<Output> output_;
  Capacity capacity_;
  std::function<void(const std::string&)> note_;
  TickOrder order_;
  Normaliser normalise_;
  std::vector<std::string> sources_;
  std::optional<os::ScratchFile> heldBack_;
  std::string pending_;
  bool atLineStart_ = true;
};

/// Whether values of `theirs` mean the same when read as `ours`, which may have more fields.
bool readsAs(const Schema& theirs, const Schema& ours);

/// Throws Error (Unsupported): "`format` cannot hold `what`; `remedy`".
[[noreturn]] void cannotHold(std::string_view format, std::string_view what,
                             std::string_view remedy);

}  // namespace replay
