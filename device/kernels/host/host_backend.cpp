#include "device/kernels/host/host_backend.h"

#include <fmt/ranges.h>
#include <hwy/contrib/thread_pool/thread_pool.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <unordered_set>

#include "device/kernels/host/buffer_pool.h"
#include "device/kernels/host/host_kernel.h"
#include "device/runtime/preparations.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

// Less work than this is done before another thread has woken up.
constexpr int64_t kWorkPerTask = int64_t{1} << 15;
constexpr int64_t kTasksPerThread = 4;

thread_local bool in_task = false;

auto& host_kernels() {
  static std::map<std::string_view, HostKernel> kernels;
  return kernels;
}

const HostKernel& kernel_for(const Launch& launch) {
  const auto found = host_kernels().find(launch.kernel);
  if (found == host_kernels().end()) refuse(OPCERT_UNSUPPORTED, "the CPU does not have it");
  return found->second;
}

std::vector<int64_t> usable_targets() {
  static const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

void select_instruction_set(const std::string& name) {
  for (const int64_t target : usable_targets()) {
    if (name.empty() || name == hwy::TargetName(target)) {
      hwy::GetChosenTarget().Update(target);
      return;
    }
  }
  refuse(OPCERT_UNSUPPORTED, "instruction set '{}' is not one of {}", name,
         fmt::join(host_instruction_sets(), ", "));
}

class HostBackend final : public Backend, public Preparable, private Threads {
 public:
  explicit HostBackend(const HostOptions& options)
      : threads_(options.threads > 0 ? options.threads
                                     : static_cast<int64_t>(hwy::ThreadPool::MaxThreads()) + 1),
        max_buffer_bytes_(options.max_buffer_bytes) {
    select_instruction_set(options.instruction_set);
  }

  Memory allocate(size_t bytes) override {
    if (bytes > max_buffer_bytes_) {
      refuse(OPCERT_ERROR, "a buffer of {} bytes is above the device's limit of {}", bytes,
             max_buffer_bytes_);
    }
    return buffers_->allocate(bytes);
  }

  Memory upload(const void* host, size_t bytes) override {
    // Kernels never write to their inputs.
    return bytes == 0 ? allocate(0) : Memory(const_cast<void*>(host), [](void*) {});
  }

  void download(void* host, const Memory& memory, size_t bytes) override {
    if (bytes > 0) std::memcpy(host, memory.get(), bytes);
  }

  void rehearse(const Launch& launch) override { kernel_for(launch).rehearse(launch.arguments, *this); }
  void launch(const Launch& launch) override {
    const HostKernel& kernel = kernel_for(launch);
    launched_.insert(&kernel);
    kernel.run(launch.arguments, *this);
  }

  // Every launch has finished by the time it returns.
  void synchronize() override {}

  Preparations preparations() const override {
    return {buffers_->fresh_buffers(), pool_ ? 1 : 0, std::ssize(launched_)};
  }
  void keep_memory_for(const std::function<void()>& runs, size_t limit) override {
    buffers_->keep_memory_for(runs, limit);
  }

 private:
  void for_ranges(int64_t count, int64_t item_cost, const Work& work) override {
    const int64_t items_per_task = std::max<int64_t>(kWorkPerTask / std::max<int64_t>(item_cost, 1), 1);
    const int64_t tasks = std::min(count / items_per_task, threads_ * kTasksPerThread);
    if (threads_ == 1 || tasks < 2 || in_task) {
      if (count > 0) work(0, count);
      return;
    }
    if (!pool_) pool_ = std::make_unique<hwy::ThreadPool>(threads_ - 1);
    std::mutex failure_mutex;
    std::exception_ptr failure;
    pool_->Run(0, tasks, [&](uint64_t task, size_t) {
      const auto n = static_cast<int64_t>(task);
      in_task = true;
      try {
        work(count * n / tasks, count * (n + 1) / tasks);
      } catch (...) {
        const std::lock_guard lock(failure_mutex);
        failure = std::current_exception();
      }
      in_task = false;
    });
    if (failure) std::rethrow_exception(failure);
  }

  int64_t thread_count() const override { return threads_; }

  int64_t threads_;
  size_t max_buffer_bytes_;
  std::shared_ptr<BufferPool> buffers_ = std::make_shared<BufferPool>();
  // Started by the first launch that is large enough.
  std::unique_ptr<hwy::ThreadPool> pool_;
  std::unordered_set<const HostKernel*> launched_;
};

}  // namespace

void add_host_kernel(std::string_view name, HostKernel kernel) {
  if (!host_kernels().emplace(name, kernel).second)
    throw std::logic_error("two kernels are named " + std::string(name));
}

std::unique_ptr<Backend> make_host_backend(const HostOptions& options) {
  return std::make_unique<HostBackend>(options);
}

std::vector<std::string> host_instruction_sets() {
  std::vector<std::string> names;
  for (const int64_t target : usable_targets()) names.emplace_back(hwy::TargetName(target));
  return names;
}

}  // namespace npu
