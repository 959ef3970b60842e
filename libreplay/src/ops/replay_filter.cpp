#include "ops/replay_filter.h"

namespace replay {

bool ReplayFilter::accepts(const Header& header, const VerifyReport& facts) {
  const std::optional<Crash>& crash = facts.recordedCrash;
  JsonWriter out;
  Members members(out.beginObject());
  members.add("file", facts.file).add("model", header.model.name);
  members.add("version", header.model.version).add("content", header.model.content);
  out.key("seed").raw(std::to_string(header.seed));
  members.add("metadata", header.metadata).add("ticks", facts.result.ticks);
  members.add("complete", facts.result.complete).add("crashed", crash.has_value());
  members.add("crash", [&](Members& part) {
    const Crash known = crash.value_or(Crash());
    part.add("type", known.type).add("message", known.message);
  });
  out.key("config");
  document_.tryParse(header.config) != nullptr ? out.raw(header.config) : out.value(header.config);
  wasUsed_ = true;
  return condition_.holdsFor(asBytes(out.endObject().text()));
}

}  // namespace replay
