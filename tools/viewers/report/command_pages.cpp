#include "report/command_pages.h"

#include "core/limits.h"
#include "core/value_json.h"
#include "report/packing.h"

namespace replay::report {
namespace {

constexpr std::size_t pageTextBytes = 200'000;
/// A browser can decompress and search this much text in a second or two.
constexpr std::size_t mostTextBytes = 64 * limits::mebibyte;

}  // namespace

void CommandPages::add(const Entry& command) {
  if (isFull_) return;
  if (open_.commands++ == 0) open_.first = open_.last = command.tick;
  tickSteps_.value(command.tick - std::exchange(open_.last, command.tick));
  sources_.value(clipped(command.source));
  kinds_.value(clipped(command.kind));
  JsonWriter json;
  writeValue(json, schema_, command.payload, JsonStyle::Readable);
  texts_.value(clipped(json.text(), pageTextBytes));
  command.rejection != nullptr ? rejections_.value(clipped(*command.rejection, 2000))
                               : rejections_.null();
  open_.textBytes = 0;
  for (const JsonWriter* column : {&sources_, &kinds_, &texts_, &rejections_})
    open_.textBytes += column->text().size();
  if (open_.textBytes >= pageTextBytes) closePage();
}

void CommandPages::closePage() {
  if (open_.commands == 0) return;
  JsonWriter columns;
  columns.beginArray();
  for (JsonWriter* column : {&tickSteps_, &sources_, &kinds_, &texts_, &rejections_}) {
    columns.raw("[" + column->text() + "]");
    column->clear();
  }
  open_.content = packed(columns.endArray().text());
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
    out.beginObject().member("firstTick", page.first).member("lastTick", page.last);
    out.member("count", page.commands).member("columns", page.content).endObject();
  }
  out.endArray();
}

}  // namespace replay::report
