#include "record/load_check.h"

#include <fmt/format.h>

#include "replay/reader.h"

namespace replay {

LoadCheck::LoadCheck(Model& model, std::function<std::unique_ptr<Model>()> createTwin,
                     std::int64_t span)
    : model_(model),
      createTwin_(std::move(createTwin)),
      saveAt_(std::max<std::int64_t>(span / 2, 1)),
      length_(std::min<std::int64_t>(saveAt_, 600)) {}

void LoadCheck::afterTick(Recorder& recorder, const StepOutput& /*output*/) {
  if (++played_ == saveAt_) save_ = model_.save();
  if (played_ != saveAt_ + length_) return;
  saveAt_ = 2 * played_;
  // The ticks are read back from the file, so that has to hold them all.
  if (!save_ || recorder.backlogCause() != nullptr || recorder.failure() != nullptr) return;

  Reader reader(recorder.reopen());
  const Tick first = recorder.nextTick() - length_;
  reader.seek(first);
  const std::unique_ptr<Model> twin = createTwin_();
  twin->start(reader.header().seed, reader.header().config);
  if (twin->load(*save_)) {
    StepOutput output;
    while (const TickRecord* tick = reader.next()) {
      output.clear();
      twin->step({tick->tick, tick->commands, reader.sources(), tick->microseconds}, output);
    }
    if (twin->hash() == model_.hash()) return;
  }
  throw Error(ErrorCode::Unsupported, reader.name(),
              fmt::format("the game does not go on exactly from its save of tick {}, so the "
                          "recording ends here; run `replay synctest` on it to see what the load "
                          "misses, or keep the whole recording",
                          first.value - 1));
}

}  // namespace replay
