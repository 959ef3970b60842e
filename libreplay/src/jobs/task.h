#pragma once

// A task is what a worker does with each item of a job. It is a struct of plain data, which is sent
// to the worker, with these members besides:
//
//   using Result = …;                            // Plain data too.
//   static constexpr bool isolatesItems = true;  // Each item needs a process that played no other.
//   void run(WorkerContext& worker, std::size_t index, Result& result) const;
//
// A task with a member type `Item` is given one of those in place of the index.

#include <typeinfo>

#include "jobs/encoding.h"
#include "jobs/worker_context.h"

namespace replay {

/// The first message to a worker. Any number of WorkItems follow, and an empty message ends it.
struct Assignment {
  Job job;
  std::string taskName;
  Buffer task;
  bool isolatesItems = false;
};

struct WorkItem {
  std::size_t index = 0;
  Buffer item;          ///< Empty for a task that needs only the index.
  bool isOnly = false;  ///< The run has no other item.
};

struct WorkerReply {
  JobResult<Buffer> result;
  std::vector<Message> notes;
  double startSeconds = 0;  ///< How much of the item's time went into starting the game's process.
  bool isFinal = true;      ///< Otherwise it tells what is known so far, in case the worker dies.
  std::optional<std::size_t> nextItem;  ///< The item that the worker has taken by itself.
  bool isLast = false;       ///< The worker has played a game, so the next item needs a new one.
  bool wantsOutput = false;  ///< It is no reply, but asks for the worker's last lines of output.
};

template <typename Task>
concept TakesItems = requires {
  typename Task::Item;
};

/// Runs the items of a task, whose type only it knows.
class TaskRunner {
 public:
  virtual ~TaskRunner() = default;
  virtual void run(WorkerContext& worker, const WorkItem& item) = 0;
  /// The result of the last item, as far as it got.
  [[nodiscard]] virtual Buffer result() const = 0;
};

struct TaskType {
  std::string_view name;
  std::unique_ptr<TaskRunner> (*createRunner)(Bytes task) = nullptr;
};

template <typename Task>
TaskType taskType() {
  class Runner final : public TaskRunner {
   public:
    explicit Runner(Bytes task) : task_(decodeMessage<Task>(task)) {}

    void run(WorkerContext& worker, const WorkItem& item) override {
      result_ = {};
      if constexpr (TakesItems<Task>) {
        task_.run(worker, decodeMessage<typename Task::Item>(item.item), result_);
      } else {
        task_.run(worker, item.index, result_);
      }
    }
    [[nodiscard]] Buffer result() const override { return encodeMessage(result_); }

   private:
    Task task_;
    typename Task::Result result_{};
  };
  return {typeid(Task).name(),
          [](Bytes task) -> std::unique_ptr<TaskRunner> { return std::make_unique<Runner>(task); }};
}

}  // namespace replay
