#pragma once

#include <vector>

#include "core/json_writer.h"
#include "replay/schema.h"

namespace replay::report {

/// Collects a replay's commands as text, in compressed pages. If the pages exceed `budget` bytes,
/// it keeps those nearest to the tick `focus`.
class CommandPages {
 public:
  CommandPages(Schema schema, Tick focus, std::size_t budget)
      : schema_(std::move(schema)), focus_(focus), budget_(budget) {}

  struct Entry {
    Tick tick;
    std::string_view source;
    std::string_view kind;
    Bytes payload;
    const std::string* rejection = nullptr;
  };

  void add(const Entry& command);
  void write(JsonWriter& out);

 private:
  struct Page {
    Tick first;
    Tick last;
    std::size_t commands = 0;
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
  // The open page is kept in columns, because similar values compress better side by side.
  JsonWriter tickSteps_;
  JsonWriter sources_;
  JsonWriter kinds_;
  JsonWriter texts_;
  JsonWriter rejections_;
};

}  // namespace replay::report
