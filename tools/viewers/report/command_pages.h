#pragma once

#include <vector>

#include "core/json_writer.h"
#include "replay/records.h"

namespace replay::report {

/// Collects a replay's commands as text, in compressed pages. If the pages exceed `budget` bytes,
/// it keeps those nearest to the tick `focus`.
class CommandPages {
 public:
  CommandPages(Schema schema, Tick focus, std::size_t budget)
      : schema_(std::move(schema)), focus_(focus), budget_(budget) {}

  void add(const TickRecord& record, std::span<const std::string> sources);
  void write(JsonWriter& out);

 private:
  struct Page {
    Tick first;
    Tick last;
    std::size_t textBytes = 0;
    std::string content;
  };

  void closePage();

  Schema schema_;
  Tick focus_;
  std::size_t budget_;
  std::vector<Page> pages_;
  std::size_t packedBytes_ = 0;
  std::size_t textBytes_ = 0;
  bool isFull_ = false;

  Page open_;
  std::size_t openCommands_ = 0;
  // The open page is kept in columns, because similar values compress better side by side.
  JsonWriter tickSteps_;
  JsonWriter sources_;
  JsonWriter texts_;
  JsonWriter rejections_;
};

}  // namespace replay::report
