#include "container/journal.h"

#include "container/envelope.h"

namespace replay {

Journal::Journal(std::unique_ptr<Output> output, const Header& header)
    : blocks_(std::move(output), Compression::Fast),
      group_(blocks_, header, Compression::Fast),
      order_(blocks_.name(), header.firstTick) {}

void Journal::begin(const TickRecord& record) {
  order_.advanceTo(record.tick);
  group_.addInput(record);
  group_.writeInput(record.tick);
  blocks_.flush();
}

void Journal::end(const TickRecord& record) {
  group_.addOutcome(record);
  group_.writeOutcome(record.keyframe);
}

void Journal::finish(const Ending& ending) {
  order_.close();
  writeEnding(blocks_, ending);
  blocks_.add(BlockType::End, EndBody{order_.count(), {}}.store());
  blocks_.flush();
}

}  // namespace replay
