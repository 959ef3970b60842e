#pragma once

#include "container/history.h"
#include "container/source_list.h"
#include "container/tick_buffer.h"
#include "convert/attachments.h"
#include "convert/format.h"
#include "replay/error.h"
#include "replay/stream.h"

namespace replay {

/// The base class of the readers of formats that are read from front to back.
class Importer : public RecordReader {
 public:
  [[nodiscard]] const std::string& name() const final { return input_->name(); }
  [[nodiscard]] const Header& header() const final { return header_; }
  [[nodiscard]] std::span<const std::string> sources() const final { return sources_.names(); }
  [[nodiscard]] const Ending& ending() const final { return ending_; }
  /// Calls readTick(), and adds the file's name to its errors.
  [[nodiscard]] const TickRecord* next() final;
  /// Where the part of the file begins that no tick has come from yet. Nothing if it is compressed.
  [[nodiscard]] virtual std::optional<std::uint64_t> offsetOfNextTick() const {
    return input_->offset();
  }

 protected:
  explicit Importer(std::unique_ptr<BufferedInput> input) : input_(std::move(input)) {}

  /// Fills `tick`, which is empty apart from its number. At the end of the input it fills `ending_`
  /// instead and returns false, and is not called again.
  virtual bool readTick(TickBuffer& tick) = 0;

  /// Runs `function`, and adds to its errors the line that `lineNumber_` has reached by then.
  template <typename Function>
  void onLine(const Function& function) try {
    function();
  } catch (const Error& error) {
    throw error.at("line " + std::to_string(std::max<std::int64_t>(lineNumber_, 1)));
  }

  /// Refuses at once if the ticks up to `end` are past the limit on work, however empty they are.
  void expectTicksUpTo(Tick end);

  /// Adds a source that is there from the start.
  SourceId addSource(const std::string& sourceName);
  /// Adds a source that joins in `tick`.
  SourceId joinSource(TickBuffer& tick, const std::string& sourceName);
  /// The source of that name, which joins in `tick` if it is new.
  SourceId sourceNamed(TickBuffer& tick, const std::string& sourceName);
  /// Adds to the ending what is true only while the replay ends just before `end`, such as the
  /// half-written tick of a crashed game. An export of a shorter cut leaves it out.
  void keepAtEnd(std::string_view attachmentName, Tick end, Bytes data) {
    ending_.attachments.push_back({nameAtEnd(attachmentName, end), toBuffer(data)});
  }
  /// Reads the rest of `input`. If that exceeds 128 MiB, throws Error (Limit) and calls it `what`.
  static Buffer takeRest(BufferedInput& input, std::string_view what);

  std::unique_ptr<BufferedInput> input_;
  Header header_;
  SourceList sources_;
  Ending ending_;
  std::int64_t lineNumber_ = 0;  ///< The reader of a text keeps this up to date.

 private:
  const TickRecord& charged();

  TickBuffer tick_;
  HistoryWork historyWork_;
  std::int64_t ticksRead_ = 0;
  bool ended_ = false;
};

}  // namespace replay
