#include "conformance/runner/in_order.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace opcert {
namespace {

// Bounds the memory of a run in which one case hangs.
constexpr uint64_t kMaxUncommitted = 1 << 14;

class OrderedRun {
 public:
  OrderedRun(const Produce& produce, const Commit& commit) : produce_(produce), commit_(commit) {}

  void work(size_t job) {
    try {
      while (const auto index = claim()) {
        auto record = produce_(*index, job);
        const bool last = !record;
        hand_in(*index, std::move(record), job);
        if (last) return;
      }
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!error_) error_ = std::current_exception();
      progress_.notify_all();
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::optional<uint64_t> claim() {
    std::unique_lock lock(mutex_);
    progress_.wait(lock, [&] { return error_ || claimed_ - committed_ < kMaxUncommitted; });
    return error_ ? std::nullopt : std::optional(claimed_++);
  }

  // Whichever thread finds the next record ready commits it, and those behind it.
  void hand_in(uint64_t index, std::optional<CaseRecord> record, size_t job) {
    std::unique_lock lock(mutex_);
    ready_.emplace(index, std::move(record));
    while (auto next = ready_.extract(committed_)) {
      lock.unlock();
      if (auto& waiting = next.mapped()) commit_(*waiting, job);
      lock.lock();
      ++committed_;
      progress_.notify_all();
    }
  }

  const Produce& produce_;
  const Commit& commit_;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::map<uint64_t, std::optional<CaseRecord>> ready_;
  uint64_t claimed_ = 0;
  uint64_t committed_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_in_order(size_t jobs, const Produce& produce, const Commit& commit) {
  OrderedRun run(produce, commit);
  {
    std::vector<std::jthread> threads;
    for (size_t job = 1; job < jobs; ++job) threads.emplace_back([&run, job] { run.work(job); });
    run.work(0);
  }
  run.rethrow();
}

}  // namespace opcert
