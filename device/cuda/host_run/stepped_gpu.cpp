#include "device/cuda/host_run/stepped_gpu.h"

#include <array>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>

#include "device/cuda/host_run/checked_memory.h"
#include "device/cuda/kernels/kernel_list.h"
#include "device/runtime/refusal.h"

namespace npu::cuda {
namespace {

// A real stream's queue is finite too.
constexpr size_t kMaxQueued = 1024;

thread_local CheckedMemory* stepped_memory = nullptr;

struct SteppedKernel {
  size_t argument_bytes;
  void (*step)(const void* arguments, Thread thread);
};

template <class... Kernels>
constexpr auto stepped_kernels(KernelList<Kernels...>) {
  return std::array{SteppedKernel{sizeof(Kernels), [](const void* arguments, Thread thread) {
                                    (*static_cast<const Kernels*>(arguments))(thread);
                                  }}...};
}

constexpr auto kSteppedKernels = stepped_kernels(AllKernels());

// Visits every thread once, in leaps of about 0.6 of the grid.
void step_grid(size_t kernel, const void* arguments, uint32_t blocks) {
  const uint64_t threads = uint64_t{blocks} * kThreadsPerBlock;
  uint64_t leap = threads / 13 * 8;
  while (std::gcd(leap, threads) != 1) ++leap;
  for (uint64_t done = 0, index = 0; done < threads; ++done) {
    index = (index + leap) % threads;
    step_thread(
        kernel, arguments,
        {static_cast<uint32_t>(index / kThreadsPerBlock), static_cast<uint32_t>(index % kThreadsPerBlock)});
  }
}

class SteppedGpu final : public Gpu {
 public:
  void* allocate(size_t bytes) override { return memory_.allocate(bytes); }

  void free(void* address) noexcept override {
    // With nothing ahead of it in the stream, its turn has come.
    if (queue_.empty()) return memory_.free(address);
    queue_.emplace_back([this, address] { memory_.free(address); });
  }

  void copy_in(void* device, const void* host, size_t bytes) override {
    enqueue([=, this] {
      memory_.check(device, bytes, Access::write);
      memcpy(device, host, bytes);
    });
  }

  void copy_out(void* host, const void* device, size_t bytes) override {
    enqueue([=, this] {
      memory_.check(device, bytes, Access::read);
      memcpy(host, device, bytes);
    });
  }

  void launch(size_t kernel, const void* arguments, uint32_t blocks) override {
    if (blocks == 0 || blocks > kMaxBlocks) refuse(OPCERT_ERROR, "a grid cannot have {} blocks", blocks);
    const size_t bytes = kSteppedKernels.at(kernel).argument_bytes;
    std::vector<Word128> copy(bytes / sizeof(Word128) + 1);
    memcpy(copy.data(), arguments, bytes);
    enqueue([kernel, blocks, copy = std::move(copy)] { step_grid(kernel, copy.data(), blocks); });
  }

  void wait() override {
    drain();
    if (const auto fault = std::exchange(fault_, {}))
      refuse(OPCERT_ERROR, "the host run faulted: {}", *fault);
  }

 private:
  void enqueue(std::function<void()> step) {
    if (queue_.size() >= kMaxQueued) drain();
    queue_.push_back(std::move(step));
  }

  void drain() {
    stepped_memory = &memory_;
    for (const auto& step : std::exchange(queue_, {})) {
      try {
        step();
      } catch (const Refusal& refusal) {
        if (!fault_) fault_ = refusal.what();
      }
      memory_.end_step();
    }
    stepped_memory = nullptr;
  }

  CheckedMemory memory_;
  std::vector<std::function<void()>> queue_;
  // The first since the last wait.
  std::optional<std::string> fault_;
};

}  // namespace

void check_access(const void* address, size_t bytes, Access access) {
  if (!is_aligned(address, bytes)) refuse(OPCERT_ERROR, "an access of {} bytes is misaligned", bytes);
  if (stepped_memory != nullptr) stepped_memory->check(address, bytes, access);
}

void step_thread(size_t kernel, const void* arguments, Thread thread) {
  kSteppedKernels[kernel].step(arguments, thread);
}

std::shared_ptr<Gpu> make_stepped_gpu() { return std::make_shared<SteppedGpu>(); }

}  // namespace npu::cuda
