#include "report/rejections.h"

#include <algorithm>

#include "report/overview.h"

namespace replay::report {

void RejectionCounts::add(const TickRecord& record, const StepOutput& output) {
  lastTick_ = record.tick;
  differ_ = differ_ || !std::ranges::equal(output.rejections, record.rejections, {},
                                           &Rejection::command, &Rejection::command);
  for (const Rejection& rejection : output.rejections) {
    if (rejection.command >= record.commands.size()) continue;
    const std::size_t source = record.commands[rejection.command].source;
    if (source >= mostNames) continue;
    if (source >= bySource_.size()) bySource_.resize(source + 1);
    ++bySource_[source];
  }
}

void RejectionCounts::write(JsonWriter& out) const {
  if (!lastTick_) {
    out.null();
    return;
  }
  out.beginObject().member("lastTick", lastTick_).key("bySource").beginArray();
  for (const std::int64_t count : bySource_) out.value(count);
  out.endArray().endObject();
}

}  // namespace replay::report
