#include "jobs/worker_main.h"

#include <cstdio>

#include "jobs/messages.h"
#include "jobs/task_runner.h"
#include "os/spawn.h"
#include "os/worker.h"

namespace replay {

bool serveIfWorker(const std::vector<ModelFactory>& builtInModels) {
  const std::optional<std::string> role = os::takeRole();
  if (!role) return false;
  std::optional<os::Parent> parent = os::becomeWorker(*role);
  if (!parent) return serveIfHost(*role, builtInModels);

  os::Channel& channel = parent->channel;
  const os::SharedMemory memory(sizeof(SharedState), std::move(parent->sharedMemory));
  SharedState& shared = *static_cast<SharedState*>(memory.start());
  shared.heartbeats.at(parent->number).set(0);  // Shows the parent that main() has got this far.
  const std::optional<Buffer> first = channel.receive();
  if (!first) return true;
  const auto job = decodeMessage<Job>(*first);
  TaskRunner runner(job, builtInModels, shared.heartbeats.at(parent->number),
                    [&](const JobResult& soFar) {
                      channel.send(encodeMessage(WorkerReply{soFar, false}));
                    });
  while (const std::optional<Buffer> message = channel.receive()) {
    if (message->empty()) break;
    for (std::optional item = decodeMessage<JobItem>(*message); item;) {
      WorkerReply reply{runner.run(*item)};
      std::fflush(stdout);
      // Where an item is only an index, the worker takes the next one itself, and never waits.
      if (job.task != Task::Try && !item->saveUpTo) reply.nextItem = shared.takeItem();
      channel.send(encodeMessage(reply));
      item = reply.nextItem ? std::optional(JobItem{*reply.nextItem}) : std::nullopt;
    }
  }
  return true;
}

}  // namespace replay
