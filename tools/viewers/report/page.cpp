#include "report/page.h"

#include <algorithm>

#include "report/overview.h"

namespace replay::report {

/// The files of page/ joined by embed_page.cmake. `@DATA@` marks where the data goes.
extern const std::string_view pageTemplate;

namespace {

// These budgets are bytes of the page. The commands also get what the sides leave over. The rest
// of the 5 MB is for the parts that bound themselves, such as the timeline and the chat.
constexpr std::size_t sidesBudget = 2'800'000;
constexpr std::size_t commandBudget = 1'000'000;

}  // namespace

Page pageFor(std::span<const Side> sides, const Finding& finding) {
  Page page{.html = std::string(pageTemplate)};
  JsonWriter out;
  writeFinding(out.beginObject().key("finding"), finding);
  out.key("sides").beginArray();
  std::vector<RecordReader*> replays;
  for (const Side& side : sides) {
    const Message drawNote = writeSide(out, side, finding, sidesBudget / sides.size());
    if (page.drawNote.empty()) page.drawNote = drawNote;
    if (std::ranges::count(replays, side.replay) == 0) replays.push_back(side.replay);
  }
  const std::size_t left = commandBudget + sidesBudget - std::min(out.text().size(), sidesBudget);
  out.endArray().key("replays").beginArray();
  for (RecordReader* replay : replays) {
    writeOverview(out, *replay, finding.tick, left / replays.size());
  }
  out.endArray().endObject();

  // Escape `<`, or text in a replay could close the <script> element that holds the data.
  std::string data;
  for (const char byte : out.text()) byte == '<' ? data += "\\u003c" : data += byte;
  constexpr std::string_view slot = "@DATA@";
  page.html.replace(page.html.find(slot), slot.size(), data);
  return page;
}

}  // namespace replay::report
