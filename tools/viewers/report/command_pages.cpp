#include "report/command_pages.h"

#include <fmt/format.h>

#include "core/commands.h"
#include "core/limits.h"
#include "report/packing.h"

namespace replay::report {
namespace {

constexpr std::size_t pageTextBytes = 200'000;
/// A browser can decompress and search this much text with no noticeable delay.
constexpr std::size_t mostTextBytes = 32 * limits::mebibyte;

}  // namespace

void CommandPages::add(const TickRecord& record, std::span<const std::string> sources) {
  for (std::size_t position = 0; position < record.commands.size() && !isFull_; ++position) {
    const Command& command = record.commands[position];
    const std::string* rejection = rejectionOf(record, position);
    if (openCommands_++ == 0) open_ = {record.tick, record.tick};
    tickSteps_.value(record.tick - std::exchange(open_.last, record.tick));
    sources_.value(clipped(sources[command.source]));
    texts_.value(clipped(schema_.toJson(command.payload), 2000));
    rejections_.value(rejection != nullptr ? std::optional(clipped(*rejection)) : std::nullopt);
    open_.textBytes = sources_.text().size() + texts_.text().size() + rejections_.text().size();
    if (open_.textBytes >= pageTextBytes) closePage();
  }
}

void CommandPages::closePage() {
  if (std::exchange(openCommands_, 0) == 0) return;
  open_.content = packed(fmt::format("[[{}],[{}],[{}],[{}]]", tickSteps_.text(), sources_.text(),
                                     texts_.text(), rejections_.text()));
  for (JsonWriter* column : {&tickSteps_, &sources_, &texts_, &rejections_}) column->clear();
  packedBytes_ += open_.content.size();
  textBytes_ += open_.textBytes;
  pages_.push_back(std::exchange(open_, {}));
  while (packedBytes_ > budget_ || textBytes_ > mostTextBytes) {
    // Drop the page farthest from the focus. If that is the newest, all later pages would be even
    // farther, so stop collecting.
    isFull_ = isFull_ || pages_.back().first - focus_ > focus_ - pages_.front().last;
    const auto dropped = isFull_ ? pages_.end() - 1 : pages_.begin();
    packedBytes_ -= dropped->content.size();
    textBytes_ -= dropped->textBytes;
    pages_.erase(dropped);
  }
}

void CommandPages::write(JsonWriter& out) {
  closePage();
  out.beginArray();
  for (const Page& page : pages_) {
    out.beginObject().member("firstTick", page.first).member("columns", page.content).endObject();
  }
  out.endArray();
}

}  // namespace replay::report
