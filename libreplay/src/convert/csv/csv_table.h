#pragma once

#include "container/game_time.h"
#include "container/tick_order.h"
#include "convert/csv/columns.h"
#include "convert/csv/row_writer.h"
#include "convert/member_map.h"
#include "core/json_writer.h"
#include "core/kind_finder.h"
#include "core/string_map.h"
#include "core/typed_values.h"
#include "core/work.h"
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
    work::Printed printed;
    GameClock clock;
    Tick clockTick;
    std::string name;  ///< What a note calls it.
    bool isPredicted = false;
    std::string file;
    std::uint64_t firstRow = 0;
    std::vector<csv::FieldColumn> fields;  ///< Of typed commands.
  };

  /// A typed command that is being written.
  struct TypedCommand {
    const TypeTable& types;
    wire::Reader reader;
    std::size_t size = 0;
    std::size_t printedSize = 0;
  };

  /// A place in JSON commands. It gets a column once it has held something other than an object.
  struct JsonPlace {
    const JsonPlace* holder = nullptr;  ///< Null for the command itself.
    std::string key;
    std::optional<std::size_t> column;
    MemberMap<JsonPlace> members;

    [[nodiscard]] std::string name() const {
      return holder != nullptr ? csv::columnName(holder->name(), key) : "";
    }
  };

  void placeColumns(std::vector<csv::FieldColumn>& fields);
  void writeRows(const TickRecord& record);
  void spoolRow();
  void addMembers(const Json& value, JsonPlace& place);
  void addBinary(Bytes payload);
  void addFields(TypedCommand& command, wire::Struct holder, const StructType& type,
                 const std::vector<csv::FieldColumn>& columns, int depth);
  void addPart(TypedCommand& command, const MessagePart& part, std::size_t column);
  std::size_t columnOf(std::string_view field);
  void flushIfFull(Output& output);

  std::unique_ptr<Output> output_;
  bool namesFiles_;
  std::function<void(const std::string&)> note_;
  os::ScratchFile spool_;
  std::unique_ptr<Replay> replay_;
  work::Printed commas_;  // Each row gets one for every column of any replay.
  std::uint64_t rows_ = 0;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> abandoned_;  // Ranges of rows, in order.
  std::vector<std::string> names_;
  StringMap<std::size_t> positions_;
  JsonPlace jsonCommand_;
  std::size_t placeBytes_ = 0;  // About how much memory was ever taken for such places.
  csv::RowWriter row_;
  JsonWriter json_;
  JsonDocument document_;
  std::string pending_;
};

}  // namespace replay
