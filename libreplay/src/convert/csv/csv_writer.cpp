#include "convert/csv/csv.h"
#include "convert/csv/csv_table.h"

namespace replay {
namespace {

class CsvWriter final : public RecordWriter {
 public:
  CsvWriter(std::unique_ptr<Output> output, const Header& header)
      : table_(std::move(output), false) {
    table_.begin(header);
  }

  void write(const TickRecord& record) override { table_.write(record); }
  void finish(const Ending& /*ending*/) override { table_.finish(); }

 private:
  CsvTable table_;
};

}  // namespace

Format csvFormat() {
  return {.name = "csv", .suffixes = {".csv"}, .read = readCsv, .write = writeWith<CsvWriter>};
}

}  // namespace replay
