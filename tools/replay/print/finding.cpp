#include "cli/print/finding.h"

#include <fmt/format.h>

#include "cli/print/words.h"

namespace replay::cli {

Exit exitFor(Verdict verdict) {
  if (verdict == Verdict::Ok) return Exit::Fine;
  if (verdict == Verdict::Incomplete) return Exit::Lossy;
  return isFailure(verdict) ? Exit::Failed : Exit::Trouble;
}

std::string atTick(std::optional<Tick> tick) {
  return tick ? fmt::format(" at tick {}", tick->value) : "";
}

std::string headlineOf(const Finding& finding) {
  return fmt::format("{}{}: {}", nameOf(finding.verdict), atTick(finding.tick), finding.cause);
}

void writeFinding(JsonWriter& out, const Finding& finding) {
  out.member("verdict", nameOf(finding.verdict));
  if (!finding.isOk()) out.member("cause", finding.cause);
  out.member("failingTick", finding.tick);
  writeDifferences(out.key("fields"), finding.fields);
}

std::string formatCommand(const ShownCommand& command) {
  return fmt::format("tick {}  {}  {}{}", command.tick.value, command.source,
                     shortened(command.json),
                     command.rejection ? "  rejected: " + shortened(*command.rejection) : "");
}

void writeCommand(JsonWriter& out, const ShownCommand& command) {
  out.beginObject().member("tick", command.tick).key("source").exactText(command.source);
  out.key("command").raw(command.json);
  if (command.rejection) out.key("rejected").exactText(*command.rejection);
  out.endObject();
}

}  // namespace replay::cli
