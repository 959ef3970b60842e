#include "fuzz/targets.h"

#include "fuzz/codecs.h"
#include "fuzz/described.h"
#include "fuzz/expressions.h"
#include "fuzz/game_data.h"
#include "fuzz/instructions.h"
#include "fuzz/json_values.h"
#include "fuzz/patches.h"
#include "fuzz/protocols.h"
#include "fuzz/replay_files.h"
#include "fuzz/traces.h"
#include "fuzz/wrappers.h"

namespace replay::fuzz {

std::span<const Target> allTargets() {
  static constexpr Target targets[] = {
      {"rply", useRply},
      {"rply-repaired", [](Bytes input) { useRply(withFramesRepaired(input)); }},
      {"patches", usePatches},
      {"json", useJsonValue},
      {"packed", usePackedValue},
      {"json-columns", useJsonColumns},
      {"archive", useArchive},
      {"jsonl", [](Bytes input) { useReplay(input, "jsonl"); }},
      {"csv", [](Bytes input) { useReplay(input, "csv"); }},
      {"lmp", [](Bytes input) { useReplay(input, "lmp"); }},
      {"fm2", [](Bytes input) { useReplay(input, "fm2"); }},
      {"bk2", [](Bytes input) { useReplay(asArchive(input), "bk2"); }},
      {"w3g", [](Bytes input) { useReplay(asW3g(input), "w3g"); }},
      {"0ad", [](Bytes input) { useReplay(input, "0ad"); }},
      {"described", loadDescribed},
      {"save", playFromSave},
      {"rules", playByRules},
      {"script", runScript},
      {"expression", testCondition},
      {"requests", answerRequests},
      {"answers", readAnswers},
      {"log", readLog},
      {"remote", takeRemoteInput},
      {"instructions", decodeInstructions},
      {"traces", compareTraces},
  };
  return targets;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

}  // namespace replay::fuzz
