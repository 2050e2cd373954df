#pragma once

#include <oneapi/dnnl/dnnl_threadpool.hpp>

#include "device/kernels/host/host_kernel.h"

namespace npu {

// Whether a float kernel with this output, each element a sum of `terms` products, should go to oneDNN.
bool suits_onednn(const Tensor& output, int64_t terms, std::initializer_list<const Tensor*> inputs);

// Dense and row-major.
dnnl::memory::desc plain_floats(const Dims& dims);
// For the primitive to choose.
dnnl::memory::desc floats_in_any_layout(const Dims& dims);

// One kernel's use of oneDNN, on the device's threads. Primitives must be made while it exists, since they
// are planned for its number of threads. oneDNN caches them, so a shape is compiled once.
class OneDnnCall final : private dnnl::threadpool_interop::threadpool_iface {
 public:
  using Arguments = std::unordered_map<int, dnnl::memory>;
  // The temporary buffers that can be in use together.
  enum class Buffer { scratchpad, source, weights, result };

  OneDnnCall(Threads& threads, const Tensor& output, int64_t terms);
  OneDnnCall(const OneDnnCall&) = delete;
  OneDnnCall& operator=(const OneDnnCall&) = delete;
  ~OneDnnCall() override;

  static const dnnl::engine& engine();
  static dnnl::primitive_attr attributes();
  // False if oneDNN has no kernel for it, or only a scalar one.
  static bool is_fast(const dnnl::primitive_desc_base& plan);

  static dnnl::memory wrap(const Tensor& tensor, const dnnl::memory::desc& layout);
  static dnnl::memory temporary(Buffer buffer, const dnnl::memory::desc& layout);
  // Each gives `memory` itself if it has the layout already.
  dnnl::memory arranged(const dnnl::memory& memory, const dnnl::memory::desc& layout, Buffer buffer);
  // `memory` wraps `weights`. A constant is rearranged only the first time.
  dnnl::memory packed(const Tensor& weights, const dnnl::memory& memory, const dnnl::memory::desc& layout);

  void reorder(const dnnl::memory& from, const dnnl::memory& to);
  void execute(const dnnl::primitive& primitive, const dnnl::primitive_desc_base& plan, Arguments arguments);

 private:
  int get_num_threads() const override { return thread_count_; }
  bool get_in_parallel() const override { return threads_.is_in_parallel(); }
  void parallel_for(int count, const std::function<void(int, int)>& work) override;
  uint64_t get_flags() const override { return 0; }
  void wait() override {}

  Threads& threads_;
  int thread_count_;
  dnnl::stream stream_;
};

}  // namespace npu
