#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "device/cuda/backend/gpu.h"
#include "device/cuda/kernels/kernel_list.h"
#include "device/runtime/tensor.h"

namespace npu::cuda {

// A GPU's stream with owned buffers, and with errors that name the launches that may have caused them.
class Stream {
 public:
  explicit Stream(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  // It is freed in the stream's order, so it may be let go as soon as its last launch is enqueued.
  Memory allocate(size_t bytes);

  // This waits.
  Memory upload(const void* host, size_t bytes);
  // This does not: it keeps the bytes.
  Memory upload_and_keep(const void* host, size_t bytes);
  // The same for a table that no kernel will write to. A recent one with the same bytes is used again.
  Memory upload_table(const void* host, size_t bytes);

  // The kept bytes for a range of device memory, or null.
  const char* kept_bytes(const void* device, size_t bytes) const;
  // For a kernel that overwrites its input: the bytes that were kept for that buffer no longer stand for it.
  void forget_kept_bytes(const void* device);

  // This waits.
  void download(void* host, const void* device, size_t bytes);

  // `name` is for errors, and must last.
  template <class Kernel>
  void launch(std::string_view name, const Kernel& kernel, int64_t threads) {
    launch_number(name, AllKernels::number_of<Kernel>(), &kernel, threads);
  }

  void wait();

 private:
  struct Kept {
    std::string host;
    Memory device;
  };

  using KeptByAddress = std::map<uintptr_t, std::weak_ptr<Kept>>;

  std::shared_ptr<Kept> start_copy(std::string_view bytes);
  KeptByAddress::const_iterator find_kept(const void* device, size_t bytes) const;
  void launch_number(std::string_view name, size_t kernel, const void* arguments, int64_t threads);
  template <class Call>
  void naming_launches(const Call& call);

  std::shared_ptr<Gpu> gpu_;
  // Since the last wait, each once.
  std::vector<std::string_view> launched_;
  std::vector<std::shared_ptr<Kept>> being_copied_;
  std::deque<std::shared_ptr<Kept>> recent_tables_;
  KeptByAddress kept_by_address_;
};

}  // namespace npu::cuda
