#include "jobs/in_order.h"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace replay {
namespace {

using Step = std::function<void()>;

class OrderedSteps {
 public:
  OrderedSteps(std::size_t count, std::size_t threads) : count_(count), mostAhead_(4 * threads) {}

  void work(const std::function<void(std::size_t, const HandOver&)>& onItem) {
    for (std::size_t index = 0; (index = takeIndex()) < count_;) {
      try {
        onItem(index, [&](Step step) {
          if (!push(index, std::move(step))) throw std::runtime_error("it was given up");
        });
      } catch (...) {
        push(index, [error = std::current_exception()] { std::rethrow_exception(error); });
      }
      push(index, nullptr);
    }
  }

  void runSteps() {
    for (std::unique_lock lock(mutex_); current_ < count_;) {
      changed_.wait(lock, [&] { return !queues_[current_].empty(); });
      const Step step = std::move(queues_[current_].front());
      queues_[current_].pop_front();
      // An empty step ends its item.
      if (!step) queues_.erase(current_++);
      changed_.notify_all();
      lock.unlock();
      if (step) step();
      lock.lock();
    }
  }

  void giveUp() {
    const std::scoped_lock lock(mutex_);
    isGivenUp_ = true;
    changed_.notify_all();
  }

 private:
  std::size_t takeIndex() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return isGivenUp_ || next_ < current_ + mostAhead_; });
    return isGivenUp_ ? count_ : next_++;
  }

  bool push(std::size_t index, Step step) {
    constexpr std::size_t mostWaiting = 32;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return isGivenUp_ || queues_[index].size() < mostWaiting; });
    if (isGivenUp_) return false;
    queues_[index].push_back(std::move(step));
    changed_.notify_all();
    return true;
  }

  std::size_t count_;
  std::size_t mostAhead_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::size_t, std::deque<Step>> queues_;
  std::size_t next_ = 0;
  std::size_t current_ = 0;
  bool isGivenUp_ = false;
};

}  // namespace

void runInOrder(std::size_t count, std::size_t threads,
                const std::function<void(std::size_t, const HandOver&)>& work) {
  threads = std::min(threads, count);
  if (threads < 2) {
    for (std::size_t index = 0; index < count; ++index)
      work(index, [](const Step& step) { step(); });
    return;
  }
  OrderedSteps steps(count, threads);
  std::vector<std::jthread> workers;
  try {
    while (workers.size() < threads) workers.emplace_back([&] { steps.work(work); });
    steps.runSteps();
  } catch (...) {
    steps.giveUp();
    throw;
  }
}

}  // namespace replay
