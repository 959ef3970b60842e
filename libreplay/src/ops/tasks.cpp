#include "ops/tasks.h"

#include "jobs/worker_main.h"
#include "ops/blame.h"
#include "ops/bless.h"
#include "ops/convert.h"
#include "ops/explore.h"
#include "ops/referee.h"
#include "ops/synctest.h"
#include "ops/verify/baseline.h"
#include "ops/verify/fixes.h"
#include "ops/verify/task.h"

namespace replay {

bool serveIfWorker(const std::vector<ModelFactory>& builtInModels) {
  const std::array tasks = {taskType<VerifyTask>(),   taskType<BaselineTask>(),
                            taskType<SyncTestTask>(), taskType<BlessTask>(),
                            taskType<TrialTask>(),    taskType<RandomGameTask>(),
                            taskType<ConvertTask>(),  taskType<BlameTask>(),
                            taskType<RefereeTask>(),  taskType<FixTask>()};
  return serveIfWorker(builtInModels, tasks);
}

}  // namespace replay
