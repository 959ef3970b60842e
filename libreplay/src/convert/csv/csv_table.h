#pragma once

#include <unordered_map>
#include <unordered_set>

#include "container/game_time.h"
#include "container/tick_order.h"
#include "core/json_writer.h"
#include "core/kind_finder.h"
#include "os/file.h"
#include "replay/convert.h"

namespace replay {

/// Writes the commands of one replay or of many as CSV. It holds the rows in a scratch file until
/// the end, because even the last command may add a column.
class CsvTable final : public RecordWriter {
 public:
  /// `namesFiles` gives the table a first column, `file`. `note` is told of rows whose commands
  /// were only predicted, and may be empty.
  CsvTable(std::unique_ptr<Output> output, bool namesFiles,
           std::function<void(const std::string&)> note);
  /// A table of one replay, which has begun.
  CsvTable(std::unique_ptr<Output> output, const Header& header, const WriteOptions& options)
      : CsvTable(std::move(output), false, options.note) {
    begin(header);
  }

  /// The ticks that follow are of this replay.
  void begin(const Header& header, const std::string& file = "");
  void write(const TickRecord& record) override;
  /// Leaves out all rows since begin().
  void abandonReplay();
  void finish();
  void finish(const Ending& /*ending*/) override { finish(); }

 private:
  struct Replay {
    Replay(const Header& header, const std::string& outputName);

    Schema schema;
    KindFinder kindOf;
    std::vector<std::string> sources;
    TickOrder order;
    GameClock clock;
    Tick clockTick;
    std::string name;  ///< What a note calls it.
    bool isPredicted = false;
    std::string fileCell;
    std::uint64_t firstRow = 0;
    std::unordered_set<std::string> typedColumns;
  };

  void writeRow(const TickRecord& record, std::size_t position);
  void fillCells(const Json& value, const std::string& name);
  std::size_t columnOf(const std::string& field);
  std::string textCell(std::string_view text);
  void flushIfFull(Output& output);

  std::unique_ptr<Output> output_;
  bool namesFiles_;
  std::function<void(const std::string&)> note_;
  os::ScratchFile spool_;
  std::unique_ptr<Replay> replay_;
  std::uint64_t rows_ = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> abandoned_;  // Ranges of rows, in order.
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::string> cells_;
  JsonWriter json_;
  JsonDocument document_;
  std::string pending_;
  bool isAscii_ = true;
};

}  // namespace replay
