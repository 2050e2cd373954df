#include "device/kernels/host/host_backend.h"

#include <fmt/ranges.h>
#include <hwy/contrib/thread_pool/thread_pool.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "device/kernels/host/host_kernel.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

constexpr std::align_val_t kAlignment{64};
// Less work than this is done before another thread has woken up.
constexpr int64_t kWorkPerTask = int64_t{1} << 15;
constexpr int64_t kTasksPerThread = 4;

auto& host_kernels() {
  static std::map<std::string_view, HostKernel> kernels;
  return kernels;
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

class HostBackend final : public Backend, private Threads {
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
    return {::operator new(bytes, kAlignment), [](void* memory) { ::operator delete(memory, kAlignment); }};
  }

  Memory upload(const void* host, size_t bytes) override {
    // Kernels never write to their inputs.
    return bytes == 0 ? allocate(0) : Memory(const_cast<void*>(host), [](void*) {});
  }

  void download(void* host, const Memory& memory, size_t bytes) override {
    if (bytes > 0) std::memcpy(host, memory.get(), bytes);
  }

  void launch(const Launch& launch) override {
    const auto found = host_kernels().find(launch.kernel);
    if (found == host_kernels().end()) refuse(OPCERT_UNSUPPORTED, "the CPU does not have it");
    found->second(launch.arguments, *this);
  }

  // Every launch has finished by the time it returns.
  void synchronize() override {}

 private:
  void for_ranges(int64_t count, int64_t item_cost, const Work& work) override {
    const int64_t items_per_task = std::max<int64_t>(kWorkPerTask / std::max<int64_t>(item_cost, 1), 1);
    const int64_t tasks = std::min(count / items_per_task, threads_ * kTasksPerThread);
    if (threads_ == 1 || tasks < 2) {
      work(0, count);
      return;
    }
    if (!pool_) pool_ = std::make_unique<hwy::ThreadPool>(threads_ - 1);
    pool_->Run(0, tasks, [&](uint64_t task, size_t) {
      const auto n = static_cast<int64_t>(task);
      work(count * n / tasks, count * (n + 1) / tasks);
    });
  }

  int64_t threads_;
  size_t max_buffer_bytes_;
  // Started by the first launch that is large enough.
  std::unique_ptr<hwy::ThreadPool> pool_;
};

}  // namespace

void add_host_kernel(std::string_view name, HostKernel kernel) {
  host_kernels().emplace(name, std::move(kernel));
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
