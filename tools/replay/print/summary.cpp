#include "cli/print/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/print/players.h"
#include "cli/print/words.h"
#include "convert/formats.h"
#include "core/text.h"
#include "spectate/followed_replay.h"

namespace replay::cli {
namespace {

double secondsOf(GameTime time) { return std::chrono::duration<double>(time).count(); }

void writeObject(JsonWriter& out, const auto& members) {
  out.beginObject();
  for (const auto& [name, value] : members) out.member(name, value);
  out.endObject();
}

void writeHeader(JsonWriter& out, const Header& header) {
  const ModelInfo& model = header.model;
  out.member("model", model.name).member("modelVersion", model.version);
  out.member("content", model.content).member("seed", header.seed).member("config", header.config);
  writeObject(out.key("metadata"), header.metadata);
  out.key("tickRate").beginArray().value(model.tickRate.ticks).value(model.tickRate.seconds);
  out.endArray().member("firstTick", header.firstTick);
  out.member("start", header.startUnknown ? "unknown" : header.startState ? "state" : "seed");
}

/// Null if `reader` reads no .rply file.
const Reader* storedForm(const RecordReader& reader) {
  const auto* followed = dynamic_cast<const spectate::FollowedReplay*>(&reader);
  return followed != nullptr ? &followed->current() : dynamic_cast<const Reader*>(&reader);
}

void writeSummary(JsonWriter& out, const RecordReader& reader, const Summary& summary) {
  const auto* stored = storedForm(reader);
  out.member("formatVersion", stored ? std::optional(stored->formatVersion()) : std::nullopt);
  writeHeader(out, reader.header());
  writeObject(out.key("details"), detailsOf(reader.ending()));
  out.member("ticks", summary.ticks).key("seconds");
  summary.duration ? out.real(secondsOf(*summary.duration)) : out.null();
  out.member("commands", summary.commands).member("rejected", summary.rejected);
  out.key("sources").beginArray();
  for (const Summary::Source& source : summary.sources) {
    out.beginObject().member("name", source.name).member("commands", source.commands);
    out.member("rejected", source.rejected).endObject();
  }
  writeObject(out.endArray().key("kinds"), summary.kinds);
  writeObject(out.key("hashes"), summary.hashes);
  out.member("keyframes", summary.records.of(kind::Keyframes()))
      .member("attachments", summary.attachments);
  out.member("historyTicks", summary.records.of(kind::History()));
  out.key("markers").beginArray();
  for (const auto& [tick, time, marker] : summary.markers) {
    out.beginObject().member("tick", tick).member("name", marker.name);
    out.member("byModel", marker.byModel).endObject();
  }
  out.endArray().key("busiest").beginArray();
  for (const Summary::Moment& moment : summary.busiest) {
    out.beginObject().member("from", moment.from).member("to", moment.to);
    out.member("commands", moment.commands).endObject();
  }
  out.endArray();
  if (stored != nullptr) writeObject(out.key("bytes"), stored->bytesByContent());
  out.member("complete", reader.ending().complete);
}

std::string formatLength(const Header& header, const Summary& summary) {
  std::string text = counted(summary.ticks, "tick");
  if (summary.ticks > 0) {
    const std::int64_t first = header.firstTick.value;
    text += fmt::format(" ({} to {})", first, first + summary.ticks - 1);
  }
  return summary.duration ? text + ", " + formatGameTime(*summary.duration) : text;
}

/// Sorted by count, the highest first.
auto ranked(const auto& counts) {
  std::vector<std::pair<std::string, std::int64_t>> ranking(counts.begin(), counts.end());
  std::ranges::stable_sort(ranking, std::greater(), [](const auto& pair) { return pair.second; });
  return ranking;
}

class SummaryPrinter {
 public:
  SummaryPrinter(Console& console, const Summary& summary) : console_(console), summary_(summary) {}

  void printHeader(const Header& header) {
    const ModelInfo& model = header.model;
    fact("model", model.version.empty() ? model.name : model.name + ", version " + model.version);
    if (!model.content.empty()) fact("content", model.content);
    fact("start", header.startUnknown ? "unknown, so it cannot be re-simulated"
                  : header.startState ? fmt::format("a stored state (seed {})", header.seed)
                                      : fmt::format("seed {}", header.seed));
    if (!header.config.empty()) fact("config", shortened(header.config));
    const double rate = static_cast<double>(model.tickRate.ticks) / model.tickRate.seconds;
    fact("length", formatLength(header, summary_) +
                       (rate > 0 ? fmt::format(" at {:.5g} ticks a second", rate) : ""));
  }

  void printTotals() {
    fact("commands", fmt::format("{}{}", summary_.commands, rejectedTail(summary_.rejected)));
    std::vector<std::string> hashes;
    for (const auto& [channel, count] : summary_.hashes) {
      hashes.push_back(fmt::format("{}{}{}", count, channel.empty() ? "" : " in ", channel));
    }
    fact("hashes", hashes.empty() ? "none" : fmt::format("{}", fmt::join(hashes, ", ")));
    fact("keyframes", std::to_string(summary_.records.of(kind::Keyframes())));
    if (summary_.records.of(kind::History()) > 0)
      fact("history", counted(summary_.records.of(kind::History()), "tick"));
    if (summary_.attachments > 0) fact("attachments", std::to_string(summary_.attachments));
  }

  void printMetadata(const Header& header) {
    if (!header.metadata.empty()) heading("Metadata");
    for (const auto& [key, value] : header.metadata) fact(key, shortened(value));
  }

  void printDetails(const Ending& ending) {
    const auto details = detailsOf(ending);
    if (!details.empty()) heading("Details");
    for (const auto& [name, value] : details) fact(name, value);
  }

  void printCommands() {
    if (!summary_.sources.empty()) heading("Sources              commands  a minute");
    for (const Summary::Source& source : summary_.sources) {
      row(source.name, source.commands, rejectedTail(source.rejected));
    }
    if (!summary_.kinds.empty()) heading("Kinds                commands  a minute");
    for (const auto& [kind, count] : ranked(summary_.kinds)) row(kind, count, "");
    if (!summary_.busiest.empty()) {
      heading(summary_.duration ? "Busiest ten seconds" : "Busiest hundred ticks");
    }
    for (const Summary::Moment& moment : summary_.busiest) {
      console_.line(fmt::format(
          "  {:>8}  ticks {} to {}: {}", summary_.duration ? formatGameTime(moment.time) : "",
          moment.from.value, moment.to.value, counted(moment.commands, "command")));
    }
  }

  void printMarkers() {
    const std::size_t shown = std::min<std::size_t>(summary_.markers.size(), 20);
    if (shown > 0) heading("Markers");
    for (const auto& [tick, time, marker] : std::span(summary_.markers).first(shown)) {
      console_.line(fmt::format("  {:>8}  tick {}: {}",
                                summary_.duration ? formatGameTime(time) : "", tick.value,
                                marker.name));
    }
    if (std::cmp_greater(summary_.records.of(kind::Markers()), shown)) {
      console_.line(fmt::format("  and {} more; see --from or --json",
                                summary_.records.of(kind::Markers()) - shown));
    }
  }

  void printBytes(const Reader& reader) {
    const auto parts = ranked(reader.bytesByContent());
    std::int64_t total = 0;
    for (const auto& part : parts) total += part.second;
    heading(fmt::format("Bytes: {} in format {}", formatSize(total), reader.formatVersion()));
    for (const auto& [content, bytes] : parts) {
      console_.line(fmt::format("  {:<17} {:>9} {:>8.1f}%", content, formatSize(bytes),
                                100.0 * static_cast<double>(bytes) / static_cast<double>(total)));
    }
  }

 private:
  static std::string rejectedTail(std::int64_t count) {
    return count > 0 ? fmt::format("  ({} rejected)", count) : "";
  }
  void fact(std::string_view name, std::string_view value) {
    console_.line(fmt::format("  {:<12} {}", name, value));
  }
  void heading(std::string_view text) {
    console_.line("");
    console_.line(text, Tone::Heading);
  }
  void row(std::string_view name, std::int64_t count, std::string_view tail) {
    const double minutes = secondsOf(summary_.selectedDuration) / 60;
    const std::string rate =
        minutes > 0 ? fmt::format("{:.1f}", static_cast<double>(count) / minutes) : "-";
    console_.line(fmt::format("  {:<17} {:>9} {:>9}{}", name, count, rate, tail));
  }

  Console& console_;
  const Summary& summary_;
};

}  // namespace

FullSummary::FullSummary(RecordReader& reader, const Selection& selection) {
  std::optional<w3g::PlayerTally> tally = w3g::PlayerTally::of(reader.header());
  static_cast<Summary&>(*this) = summarise(reader, selection, [&](const TickRecord& record) {
    if (tally) tally->add(record, reader.sources());
  });
  if (tally) players = tally->players();
}

void printSummary(Context& context, const std::string& file, const RecordReader& reader,
                  const FullSummary& summary) {
  if (context.json) {
    JsonWriter out;
    writeSummary(out.beginObject().member("file", file), reader, summary);
    writePlayers(out, summary.players);
    context.console.json(out.endObject());
    return;
  }
  context.console.line(reader.ending().complete ? file : file + " (incomplete)", Tone::Heading);
  SummaryPrinter printer(context.console, summary);
  printer.printHeader(reader.header());
  printer.printTotals();
  printer.printMetadata(reader.header());
  printer.printDetails(reader.ending());
  printPlayers(context.console, summary.players);
  printer.printCommands();
  printer.printMarkers();
  if (const auto* stored = storedForm(reader)) printer.printBytes(*stored);
}

void printWritten(Context& context, const std::string& file, RecordReader& written) {
  const FullSummary summary(written, {});
  if (context.json) {
    printSummary(context, file, written, summary);
    return;
  }
  context.console.line(fmt::format("{}: {}, {}", file, formatLength(written.header(), summary),
                                   counted(summary.commands, "command")));
}

}  // namespace replay::cli
