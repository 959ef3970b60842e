#include "verify/rejected_share.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/bookkeeping.h"
#include "core/error_from.h"
#include "core/json.h"
#include "core/json_writer.h"

namespace replay {

std::string formatPercent(double fraction) {
  const double percent = 100 * fraction;
  return percent < 1 ? fmt::format("{:.1g}%", percent) : fmt::format("{:.3g}%", percent);
}

std::optional<RejectedShare> originalShareIn(const Ending& ending) {
  const auto found =
      std::ranges::find(ending.attachments, bookkeeping::rejections, &Attachment::name);
  std::optional<RejectedShare> share;
  if (found == ending.attachments.end()) return share;
  // One that was spoilt by hand is no reason to fail the replay.
  errorFrom([&] {
    JsonDocument document;
    const Json& json = document.parse(asText(found->data));
    share = {json.get("rejected").asSigned(0, INT64_MAX),
             json.get("commands").asSigned(0, INT64_MAX)};
  });
  return share;
}

void keepOriginalShare(Ending& ending, RejectedShare share) {
  if (std::ranges::count(ending.attachments, bookkeeping::rejections, &Attachment::name) > 0)
    return;
  JsonWriter out;
  out.beginObject().member("rejected", share.rejected).member("commands", share.commands);
  ending.attachments.push_back(
      {std::string(bookkeeping::rejections), toBuffer(asBytes(out.endObject().text()))});
}

}  // namespace replay
