#include "foreign_files.h"

#include <fmt/format.h>

#include "convert/formats.h"
#include "convert/text_lines.h"
#include "os/file.h"
#include "os/memory_io.h"

namespace replay::test {
namespace {

void forEachRecord(
    const WholeReplay& replay,
    const std::function<void(const TickRecord&, const std::vector<std::string>& sources)>& visit) {
  std::vector<std::string> sources = replay.header.sources;
  TickBuffer copy;
  for (const TickBuffer& tick : replay.ticks) {
    copy = tick;
    sources.insert(sources.end(), tick.joined.begin(), tick.joined.end());
    visit(copy.record(), sources);
  }
}

std::optional<WholeReplay> tryImport(const std::string& file, const std::string& format) {
  try {
    return imported(file, "damaged", format);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), ::testing::StartsWith("damaged: "));
    return std::nullopt;
  }
}

}  // namespace

WholeReplay imported(std::string_view file, const std::string& name, const std::string& format) {
  return WholeReplay::read(
      *openReplay(std::make_unique<MemoryInput>(asBytes(file), name), {.format = format}));
}

std::string exported(const WholeReplay& replay, const std::string& format, std::string* notes) {
  Buffer file;
  WriteOptions options{.format = format};
  if (notes != nullptr) options.note = [notes](const std::string& note) { *notes += note; };
  replay.writeTo(
      *formatNamed(format).write(std::make_unique<MemoryOutput>(file), replay.header, options));
  return std::string(asText(file));
}

std::string rebuilt(const WholeReplay& replay, const std::string& format) {
  std::string file = exported(imported(exported(replay, "rply"), "x"), format);
  EXPECT_TRUE(file == exported(imported(exported(replay, "jsonl"), "x"), format));
  return file;
}

WholeReplay edited(const WholeReplay& replay, std::string_view from, std::string_view to) {
  std::string text = exported(replay, "jsonl");
  return imported(text.replace(text.find(from), from.size(), to), "edited.jsonl");
}

WholeReplay firstTicks(WholeReplay replay, std::size_t ticks) {
  replay.ticks.resize(ticks);
  return replay;
}

std::string refusalOf(const WholeReplay& replay, std::string_view from, std::string_view to,
                      const std::string& format) {
  const WholeReplay changed = edited(replay, from, to);
  return messageOf([&] { exported(changed, format); });
}

std::vector<std::string> commandsOf(const WholeReplay& replay) {
  std::vector<std::string> lines;
  forEachRecord(replay, [&](const TickRecord& record, const auto& sources) {
    for (const Command& command : record.commands) {
      lines.push_back(fmt::format("{} {} {}", record.tick.value, sources[command.source],
                                  replay.header.model.commandSchema.toJson(command.payload)));
    }
  });
  return lines;
}

std::vector<std::string> contentOf(const WholeReplay& replay) {
  std::vector<std::string> lines;
  forEachRecord(replay, [&](TickRecord record, const auto& /*sources*/) {
    record.attachments = {};
    lines.push_back(describe(record));
  });
  return lines;
}

void forEachCommand(const WholeReplay& replay,
                    const std::function<void(std::string_view, Bytes)>& visit) {
  forEachRecord(replay, [&](const TickRecord& record, const auto& sources) {
    for (const Command& command : record.commands) visit(sources[command.source], command.payload);
  });
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

void damageEverywhere(const std::string& file, const std::string& format,
                      const std::function<void(const std::string&, const WholeReplay&)>& whenRead) {
  const std::size_t allTicks = imported(file, "whole", format).ticks.size();
  std::size_t mostTicks = 0;
  for (std::size_t place = 0; place < file.size(); ++place) {
    SCOPED_TRACE(fmt::format("at byte {}", place));
    if (const auto cut = tryImport(file.substr(0, place), format)) {
      EXPECT_LE(cut->ticks.size(), allTicks);
      mostTicks = std::max(mostTicks, cut->ticks.size());
      whenRead(file.substr(0, place), *cut);
    }
    for (const int flip : {0x01, 0x80}) {
      std::string changed = file;
      changed[place] = static_cast<char>(changed[place] ^ flip);
      if (const auto read = tryImport(changed, format)) whenRead(changed, *read);
    }
  }
  EXPECT_GE(mostTicks + 1, allTicks);
}

std::function<void(const std::string&, const WholeReplay&)> comesBack(const std::string& format) {
  return [format](const std::string& file, const WholeReplay& replay) {
    EXPECT_EQ(exported(replay, format), file);
  };
}

void forEachCorpusFile(std::string_view format,
                       const std::function<void(const CorpusFile&)>& check) {
  const std::string list = os::readFile(corpusPath("expected.jsonl"));
  JsonDocument document;
  int files = 0;
  for (std::string_view rest = list; !rest.empty();) {
    const Json& entry = document.parse(takeLine(rest));
    if (entry.get("format").asString() != format) continue;
    const std::string path = corpusPath(std::string(entry.get("file").asString()));
    SCOPED_TRACE(path);
    check({path, os::readFile(path), entry.get("ticks").asInteger<std::size_t>(),
           entry.get("expect")});
    ++files;
  }
  EXPECT_GT(files, 0);
}

}  // namespace replay::test
