// The device's kernels through their launchers, each beside a plain copy for scale.
#include <benchmark/benchmark.h>
#include <hwy/base.h>

#include <cstring>

#include "device/kernels/elementwise/division.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/host/host_backend.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/image/roi_align.h"
#include "device/kernels/image/upsample_nearest.h"
#include "device/kernels/movement/slicing.h"

namespace npu {
namespace {

// The benchmark's argument is the number of threads.
class Bench {
 public:
  explicit Bench(benchmark::State& state)
      : state_(state), backend_(make_host_backend({.threads = state.range(0)})) {}

  // Adds an operand that holds value(i) at offset i.
  template <class T, class Generate>
  Bench& operand(DataType type, const Dims& dims, const Generate& value) {
    const Tensor tensor = Executor(*backend_).allocate(type, {dims});
    for (int64_t i = 0; i < tensor.size(); ++i) elements<T>(tensor)[i] = hwy::ConvertScalarTo<T>(value(i));
    bytes_ += tensor.stored_bytes();
    operands_.emplace_back(tensor);
    return *this;
  }

  template <class T>
  Bench& operand(DataType type, const Dims& dims) {
    return operand<T>(type, dims, [](int64_t i) { return static_cast<float>(i * 37 % 251 + 1); });
  }

  // The rate counts each operand and the output once.
  template <DeviceOp Op>
  void time(const Op& op) {
    std::vector<const Value*> values;
    values.reserve(operands_.size());
    for (const Value& value : operands_) values.push_back(&value);
    size_t output_bytes = 0;
    for ([[maybe_unused]] auto iteration : state_) {
      Executor executor(*backend_);
      const Value output = op.launch(executor, Operands(values));
      executor.flush();
      const auto* tensor = std::get_if<Tensor>(&output);
      output_bytes = (tensor != nullptr ? *tensor : std::get<Tensor>(operands_[0])).stored_bytes();
    }
    state_.SetBytesProcessed(state_.iterations() * static_cast<int64_t>(bytes_ + output_bytes));
  }

 private:
  benchmark::State& state_;
  std::unique_ptr<Backend> backend_;
  std::vector<Value> operands_;
  size_t bytes_ = 0;
};

const Dims kFrame{1080, 1920, 3};

// Boxes of 16 to 400 pixels, spread over an image of 800 by 1088.
float box_entry(int64_t i) {
  const int64_t box = i / 5;
  const int64_t x = box * 131 % 680;
  const int64_t y = box * 71 % 400;
  return static_cast<float>(
      std::array{int64_t{0}, x, y, x + 16 + box * 53 % 384, y + 16 + box * 29 % 384}[i % 5]);
}

void roi_align_float(benchmark::State& state) {
  Bench(state)
      .operand<float>(OPCERT_FLOAT, {1, 256, 200, 272})
      .operand<float>(OPCERT_FLOAT, {1000, 5}, box_entry)
      .time(ROIAlign{.spatial_scale = 0.25F, .pooled_height = 7, .pooled_width = 7, .roi_end_mode = 2});
}

void nearest_uint8_720p_to_1080p(benchmark::State& state) {
  Bench(state)
      .operand<uint8_t>(OPCERT_UINT8, {1, 3, 720, 1280})
      .time(UpsampleNearest{.output_size = {1080, 1920}});
}

void nearest_float_doubling(benchmark::State& state) {
  Bench(state)
      .operand<float>(OPCERT_FLOAT, {1, 256, 64, 64})
      .time(UpsampleNearest{.output_size = {128, 128}});
}

void nearest_uint8_nhwc(benchmark::State& state) {
  Bench(state)
      .operand<uint8_t>(OPCERT_UINT8, {1, 720, 1280, 3})
      .time(UpsampleNearest{.output_size = {1080, 1920}, .layout = Format::NHWC});
}

template <class T, DataType type>
void div_frame(benchmark::State& state) {
  Bench(state).operand<T>(type, kFrame).template operand<T>(type, kFrame).time(Binary{BinaryFunction::div});
}

void divide_uint8_by_float16(benchmark::State& state) {
  Bench(state)
      .operand<uint8_t>(OPCERT_UINT8, kFrame)
      .operand<hwy::float16_t>(OPCERT_FLOAT16, kFrame)
      .time(Divide{2});
}

void split_float_by_64(benchmark::State& state) {
  Bench(state)
      .operand<float>(OPCERT_FLOAT, {8, 512, 768})
      .operand<int64_t>(OPCERT_INT64, {}, [](int64_t) { return 64; })
      .time(SplitToSequence{.axis = 2});
}

void plain_copy(benchmark::State& state) {
  const std::vector<char> from(state.range(0), 1);
  std::vector<char> to(from.size());
  for ([[maybe_unused]] auto iteration : state) {
    std::memcpy(to.data(), from.data(), from.size());
    benchmark::DoNotOptimize(to.data());
  }
  state.SetBytesProcessed(state.iterations() * 2 * state.range(0));
}

void on_one_and_two_threads(benchmark::Benchmark* benchmark) {
  benchmark->ArgName("threads")->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK(roi_align_float)->Apply(on_one_and_two_threads);
BENCHMARK(nearest_uint8_720p_to_1080p)->Apply(on_one_and_two_threads);
BENCHMARK(nearest_float_doubling)->Apply(on_one_and_two_threads);
BENCHMARK(nearest_uint8_nhwc)->Apply(on_one_and_two_threads);
BENCHMARK(div_frame<uint8_t, OPCERT_UINT8>)->Name("div_uint8")->Apply(on_one_and_two_threads);
BENCHMARK(div_frame<hwy::float16_t, OPCERT_FLOAT16>)->Name("div_float16")->Apply(on_one_and_two_threads);
BENCHMARK(div_frame<float, OPCERT_FLOAT>)->Name("div_float")->Apply(on_one_and_two_threads);
BENCHMARK(divide_uint8_by_float16)->Apply(on_one_and_two_threads);
BENCHMARK(split_float_by_64)->Apply(on_one_and_two_threads);
BENCHMARK(plain_copy)->ArgName("bytes")->Arg(6'220'800)->Arg(24'883'200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace npu
