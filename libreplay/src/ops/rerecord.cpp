#include "ops/rerecord.h"

#include "edit/filter_reader.h"
#include "ops/in_place.h"
#include "replay/edit.h"

namespace replay {

void rerecordReplays(const Batch& batch, const RerecordRequest& request,
                     const BatchListener<Rerecording>& listener) {
  RerecordOptions options{batch.job.playback, request.replacesEdits, batch.isLean()};
  for (std::size_t index = 0; index < batch.files.size(); ++index) {
    batch.tell(listener, index, [&] {
      const os::FileStamp before = os::stampOf(batch.files[index].path);
      const auto old = makeSeekable(batch.open(index));
      const auto findBuild = [&] {
        const ModelFactory hosted = batch.models.inNewProcess(batch.models.require(*old).name);
        return Build{hosted, hosted};
      };
      options.expectations = batch.job.inputs[index].expectations;
      Rerecording result = rerecord(*old, findBuild, options);
      if (!result.replay) return result;
      options.waitsForClock = false;
      InPlace(batch.job, index, before, request.isDryRun).write(*result.replay, skipToEnding(*old));
      return result;
    });
  }
}

}  // namespace replay
