#include "device/kernels/host/matrix/onednn_call.h"

#include <algorithm>
#include <array>

namespace npu {
namespace {

// In products. Below the first, looking a primitive up takes longer than Highway takes to finish.
constexpr int64_t kMinOneDnnWork = int64_t{1} << 14;
constexpr int64_t kMinThreadedWork = int64_t{1} << 18;
// Its kernels keep offsets in bytes in 32 bits.
constexpr int64_t kMaxOneDnnElements = int64_t{1} << 28;
constexpr size_t kMaxKeptBufferBytes = size_t{64} << 20;
// A model may slice a constant differently in every run, and each slice would be kept.
constexpr size_t kMaxPackedForms = 16;

// Kept between calls, because fresh pages cost as much as the reordering that fills them.
struct KeptBuffer {
  size_t bytes = 0;
  dnnl::memory memory;
};
thread_local std::array<KeptBuffer, 4> kept_buffers;

struct PackedWeights {
  // Views of a constant share one list.
  const void* address;
  dnnl::memory::desc source_layout;
  dnnl::memory memory;
};

// oneDNN takes a limit only before its first use, so the first back end of a process decides.
dnnl::engine make_engine() {
  const std::string_view name = chosen_instruction_set();
  if (name == "SSE2") dnnl::set_max_cpu_isa(dnnl::cpu_isa::sse41);
  if (name == "AVX2") dnnl::set_max_cpu_isa(dnnl::cpu_isa::avx2);
  return {dnnl::engine::kind::cpu, 0};
}

}  // namespace

bool suits_onednn(const Tensor& output, int64_t terms, std::initializer_list<const Tensor*> inputs) {
  // Given an empty image it writes nothing, though padding may give that image an output.
  const auto fits = [](const Tensor* tensor) {
    return tensor->size() > 0 && tensor->size() <= kMaxOneDnnElements;
  };
  return output.type == OPCERT_FLOAT && fits(&output) && std::ranges::all_of(inputs, fits) &&
         output.size() * terms >= kMinOneDnnWork;
}

dnnl::memory::desc plain_floats(const Dims& dims) {
  return {dims, dnnl::memory::data_type::f32, dense_steps(dims)};
}

dnnl::memory::desc floats_in_any_layout(const Dims& dims) {
  return {dims, dnnl::memory::data_type::f32, dnnl::memory::format_tag::any};
}

OneDnnCall::OneDnnCall(Threads& threads, const Tensor& output, int64_t terms)
    : threads_(threads),
      thread_count_(output.size() * terms < kMinThreadedWork ? 1 : static_cast<int>(threads.thread_count())),
      stream_(dnnl::threadpool_interop::make_stream(engine(), this)) {
  dnnl_threadpool_interop_set_max_concurrency(thread_count_);
}

OneDnnCall::~OneDnnCall() {
  for (KeptBuffer& kept : kept_buffers) {
    if (kept.bytes > kMaxKeptBufferBytes) kept = {};
  }
}

const dnnl::engine& OneDnnCall::engine() {
  static const dnnl::engine cpu = make_engine();
  return cpu;
}

dnnl::primitive_attr OneDnnCall::attributes() {
  dnnl::primitive_attr attributes;
  // The environment could otherwise allow narrower multipliers than the device's profile declares.
  attributes.set_fpmath_mode(dnnl::fpmath_mode::strict);
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

bool OneDnnCall::is_fast(const dnnl::primitive_desc_base& plan) {
  return plan && !std::string_view(plan.impl_info_str()).starts_with("ref");
}

dnnl::memory OneDnnCall::wrap(const Tensor& tensor, const dnnl::memory::desc& layout) {
  return {layout, engine(), tensor.memory.get()};
}

dnnl::memory OneDnnCall::temporary(Buffer buffer, const dnnl::memory::desc& layout) {
  KeptBuffer& kept = kept_buffers.at(static_cast<size_t>(buffer));
  if (kept.bytes < layout.get_size()) kept = {layout.get_size(), {layout, engine()}};
  return {layout, engine(), kept.memory.get_data_handle()};
}

dnnl::memory OneDnnCall::arranged(const dnnl::memory& memory, const dnnl::memory::desc& layout,
                                  Buffer buffer) {
  if (memory.get_desc() == layout) return memory;
  const dnnl::memory copy = temporary(buffer, layout);
  reorder(memory, copy);
  return copy;
}

dnnl::memory OneDnnCall::packed(const Tensor& weights, const dnnl::memory& memory,
                                const dnnl::memory::desc& layout) {
  const dnnl::memory::desc source_layout = memory.get_desc();
  if (weights.packed == nullptr || source_layout == layout) return arranged(memory, layout, Buffer::weights);
  for (const std::any& form : *weights.packed) {
    const auto* known = std::any_cast<PackedWeights>(&form);
    if (known != nullptr && known->address == weights.memory.get() && known->source_layout == source_layout &&
        known->memory.get_desc() == layout)
      return known->memory;
  }
  if (weights.packed->size() >= kMaxPackedForms) return arranged(memory, layout, Buffer::weights);
  const dnnl::memory copy(layout, engine());
  reorder(memory, copy);
  weights.packed->emplace_back(PackedWeights{weights.memory.get(), source_layout, copy});
  return copy;
}

void OneDnnCall::reorder(const dnnl::memory& from, const dnnl::memory& to) {
  const dnnl::reorder::primitive_desc plan(from, to, attributes());
  execute(dnnl::reorder(plan), plan, {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
}

void OneDnnCall::execute(const dnnl::primitive& primitive, const dnnl::primitive_desc_base& plan,
                         Arguments arguments) {
  const dnnl::memory::desc scratchpad = plan.scratchpad_desc();
  if (scratchpad.get_size() > 0) arguments[DNNL_ARG_SCRATCHPAD] = temporary(Buffer::scratchpad, scratchpad);
  primitive.execute(stream_, arguments);
  stream_.wait();
}

void OneDnnCall::parallel_for(int count, const std::function<void(int, int)>& work) {
  // oneDNN has cut the work up already, so each piece counts as worth a thread.
  threads_.for_ranges(count, kMinThreadedWork, [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) work(static_cast<int>(piece), count);
  });
}

}  // namespace npu
