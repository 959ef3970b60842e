#include "cli/print/result.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/print/remedies.h"
#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {

Exit exitFor(Verdict verdict) {
  if (verdict == Verdict::Ok) return Exit::Fine;
  if (verdict == Verdict::Incomplete) return Exit::Lossy;
  return isFailure(verdict) ? Exit::Failed : Exit::Trouble;
}

std::string formatHeadline(const CheckResult& result) { return forUser(headlineOf(result)); }

std::vector<std::string> formatNotes(const CheckResult& result) {
  std::vector<std::string> lines;
  if (const auto& channels = result.uncheckedChannels; !channels.empty()) {
    lines.push_back(
        fmt::format("  Not checked: {} that the game does not give, and that the file does not "
                    "mark as the game's: {}",
                    counted(channels.size(), "hash channel"),
                    shortened(fmt::format("{}", fmt::join(channels, ", ")))));
  }
  for (const Message& note : result.notes) lines.push_back("  " + forUser(note));
  return lines;
}

std::string describeVersions(const Versions& versions) {
  const auto named = [](const std::optional<std::string>& version) {
    const std::string text = version.value_or("");
    return text.empty() ? "a build with no version" : "version " + shortened(text);
  };
  return fmt::format("recorded by {}, and played by {}", named(versions.recorded),
                     named(versions.model));
}

std::vector<std::string> formatIfDiffering(const Versions& versions) {
  if (!versions.differ()) return {};
  return {fmt::format("  It was {}.", describeVersions(versions))};
}

}  // namespace replay::cli
