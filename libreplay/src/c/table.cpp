#include "calls.h"
#include "replay_file.h"

using namespace replay;
using c::attempt;

#ifdef READS_EVERY_FORMAT

#include "convert/discovery.h"
#include "convert/table/command_table.h"
#include "core/error_from.h"
#include "os/paths.h"

namespace {

/// Owns what a replay_table points to.
struct TableForC : replay_table {
  CommandTable table;
  std::vector<replay_column> columnList;
  std::deque<std::string> problemTexts;
  std::vector<const char*> problemList;

  void add(const c::ReplayFile& file) {
    const auto reader = file.open();
    table.add(file.path, *reader);
    if (!reader->ending().complete)
      problemTexts.push_back(file.path + ": it is cut off, so only its whole ticks were read");
  }

  void addFolder(c::ReplayFile file) {
    const std::string folder = file.path;
    const auto found = replaysBelow(folder, {.commandSchema = file.commandSchema}).replays;
    // Opening a folder says that it has no replay.
    if (found.empty()) add(file);
    for (const std::string& name : found) {
      file.path = os::joinPath(folder, name);
      if (const auto error = errorFrom([&] { add(file); }))
        problemTexts.emplace_back(c::forCaller(error->in(file.path).message()));
    }
  }

  void publish() {
    for (const Column* each : table.columns()) {
      columnList.push_back({each->name.c_str(), each->typeName(), each->isList ? 1 : 0,
                            each->rows.size(), each->rows.data(), each->values.data(),
                            each->items.size(), each->items.data(), each->textEnds.size(),
                            each->textEnds.data(), each->text.data()});
    }
    for (const std::string& text : problemTexts) problemList.push_back(text.c_str());
    static_cast<replay_table&>(*this) = {table.rows(), columnList.data(), columnList.size(),
                                         problemList.data(), problemList.size()};
  }
};

replay_table* tableOf(const c::ReplayFile& file) {
  auto result = std::make_unique<TableForC>();
  os::isFolder(file.path) ? result->addFolder(file) : result->add(file);
  result->publish();
  return result.release();
}

}  // namespace

replay_table* replay_table_read(const char* path, const replay_reader_options* options) {
  return attempt<replay_table*>(nullptr, [&] { return tableOf(c::ReplayFile::of(path, options)); });
}

replay_table* replay_table_read_limited(const char* path, const replay_reader_options* options,
                                        uint32_t max_expansion) {
  return attempt<replay_table*>(
      nullptr, [&] { return tableOf(c::ReplayFile::of(path, options, max_expansion)); });
}

void replay_table_free(replay_table* table) { delete static_cast<TableForC*>(table); }

#else

replay_table* replay_table_read(const char* /*path*/, const replay_reader_options* /*options*/) {
  c::setLastError("this build of libreplay_c has no tables; build with REPLAY_BUILD_PROGRAM=ON");
  return nullptr;
}

replay_table* replay_table_read_limited(const char* path, const replay_reader_options* options,
                                        uint32_t /*max_expansion*/) {
  return replay_table_read(path, options);
}

void replay_table_free(replay_table* /*table*/) {}

#endif
