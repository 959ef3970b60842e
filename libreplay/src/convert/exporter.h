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

/// What a foreign format can store. Exporter refuses anything else, and names it in the error.
struct Capacity {
  /// The format's name. The names of its attachments start with this and a slash.
  std::string_view format;
  std::vector<std::string_view> models;
  /// Unset if the schema varies from file to file. The format must then check the schema itself.
  std::optional<Schema> commandSchema;
  std::vector<std::string_view> hashChannels;
  std::vector<std::string_view> metadataKeys;
  bool config = false;
  bool metadata = false;  ///< Whether it stores metadata under any key.
  bool seed = false;
  bool tickLengths = false;
};

/// The base class of the writers of games' own formats.
class Exporter : public RecordWriter {
 public:
  /// These two add the file's name, and the tick if there is one, to error messages.
  void write(const TickRecord& record) final;
  void finish(const Ending& ending) final;

 protected:
  /// `note` is as in WriteOptions.
  Exporter(std::unique_ptr<Output> output, const Header& header, Capacity capacity,
           std::function<void(const std::string&)> note = {});

  /// Called for every tick, including empty ones that write() was never given.
  virtual void writeTick(const TickRecord& record) = 0;
  virtual void writeEnd(const Ending& ending) = 0;

  void put(std::string_view text);
  void put(Bytes bytes) { put(asText(bytes)); }
  /// Writes `text` at the start of a line. If the last text had no line end, adds `lineEnd` first.
  void putLines(std::string_view text, std::string_view lineEnd);
  /// Tells putLines() that the output is at the start of a line, as it is after a byte order mark.
  void markLineStart() { atLineStart_ = true; }
  void putAll(Input& input);
  /// Sends all further output to a scratch file. This is for a format whose first bytes depend on
  /// what comes later.
  void holdBack();
  /// Ends holdBack(), and returns the output that was held.
  std::unique_ptr<Input> release();

  /// Returns the payload checked against the schema, aligned and padded to its full size. It is
  /// valid until the next call.
  Bytes payloadOf(const Command& command) { return normalise_(command.payload); }
  [[nodiscard]] const std::string& sourceOf(const Command& command) const;
  [[nodiscard]] std::int64_t tickCount() const { return order_.count(); }
  /// Returns the tick's length, or `usual` if it has none. Throws Error (Unsupported) if the length
  /// is not a whole number of milliseconds.
  [[nodiscard]] std::uint32_t millisecondsOf(const TickRecord& record, std::uint32_t usual) const;
  /// Finds an attachment of Importer::keepAtEnd(). Returns null if the replay no longer ends at the
  /// tick where it did on import.
  [[nodiscard]] const Buffer* findAtEnd(const Ending& ending, std::string_view name) const;
  /// Tells the user that `what` is left out because an edit made it out of date.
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
