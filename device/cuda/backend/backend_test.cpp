#include <gmock/gmock.h>
#include <sys/mman.h>

#include <functional>
#include <map>

#include "device/cuda/backend/cuda_backend.h"
#include "device/cuda/host_run/stepped_gpu.h"
#include "device/kernels/elementwise/division.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/host/host_backend.h"
#include "device/kernels/image/roi_align.h"
#include "device/kernels/image/upsample_nearest.h"
#include "device/kernels/movement/slicing.h"
#include "device/kernels/movement/strided_copy.h"

// What single-node cases cannot show: views at every alignment, launches and waits, and tensors above 4 GiB.
namespace npu::cuda {
namespace {

using Recipe = std::function<Sequence(Executor&)>;

// A view that starts `offset` elements into its buffer. As any type, its values are ordinary numbers.
Tensor view_at(Executor& executor, DataType type, const Dims& dims, int64_t offset) {
  const int64_t elements = offset + volume(dims);
  std::vector<uint8_t> bytes(elements * element_bytes(type));
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = 0x30 + (i * i + 3 * i) % 23;
  return executor.upload(type, {elements}, bytes).rows(offset, volume(dims)).reshaped(dims);
}

template <class Op>
auto launch_op(Executor& executor, const Op& op, const Value& first, const Value& second) {
  return op.launch(executor, Operands({&first, &second}));
}

std::vector<std::string> results_on(Backend& backend, const Recipe& recipe) {
  Executor executor(backend);
  std::vector<std::string> results;
  for (const Tensor& tensor : recipe(executor))
    executor.download(results.emplace_back(tensor.stored_bytes(), '\0').data(), tensor);
  return results;
}

void expect_as_on_the_cpu(const Recipe& recipe) {
  EXPECT_EQ(results_on(*make_backend(make_stepped_gpu()), recipe), results_on(*make_host_backend(), recipe));
}

TEST(CudaBackend, TakesViewsAtEveryAlignment) {
  for (const DataType type : {OPCERT_UINT8, OPCERT_FLOAT16, OPCERT_FLOAT}) {
    for (int64_t offset = 0; offset < 16; ++offset) {
      SCOPED_TRACE(fmt::format("{} at {}", type_name(type), offset));
      expect_as_on_the_cpu([&](Executor& executor) {
        const Tensor a = view_at(executor, type, {1, 2, 5, 32 + offset % 3}, offset);
        const Tensor row = view_at(executor, type, {a.dim(3)}, 16 - offset);
        Sequence results =
            launch_op(executor, SplitToSequence{3}, a, executor.upload(OPCERT_INT64, {}, Dims{16}));
        results.push_back(launch_binary(executor, BinaryFunction::div, a, row));
        results.push_back(
            launch_op(executor, Divide{3}, a, view_at(executor, OPCERT_UINT8, a.dims(), offset + 1)));
        for (const Format format : {Format::NCHW, Format::NHWC})
          results.push_back(
              launch_upsample_nearest(executor, a.view({a.dims(), format}), {7, 41}, 0, 0, true));
        results.push_back(
            launch_concat(executor, {view_at(executor, type, {offset}, 0), a.reshaped({a.size()})}, 0));
        return results;
      });
    }
  }
}

// As when the result of Shape is divided.
TEST(CudaBackend, AQuotientMayOverwriteASmallUpload) {
  const auto backend = make_backend(make_stepped_gpu());
  Executor executor(*backend);
  const Tensor twin = executor.upload(OPCERT_INT64, {2}, Dims{6, 8});
  const Tensor spare = executor.upload(OPCERT_INT64, {2}, Dims{6, 8});
  const Tensor two = executor.upload(OPCERT_INT64, {}, Dims{2});
  const Tensor halves = launch_binary(executor, BinaryFunction::div, spare, two, {&spare});
  ASSERT_EQ(halves.memory, spare.memory);
  EXPECT_EQ(executor.read_integers(halves), (Dims{3, 4}));
  EXPECT_EQ(executor.read_integers(launch_binary(executor, BinaryFunction::div, twin, two)), (Dims{3, 4}));
}

TEST(CudaBackend, SkipsTheSamplesOfAVastBox) {
  expect_as_on_the_cpu([](Executor& executor) {
    const Tensor features = executor.upload(OPCERT_FLOAT, {1, 1, 2, 2}, std::vector<float>(4, 1));
    const std::vector<float> boxes{0,     -0x1p22F, -0x1p22F, 0x1p22F, 0x1p22F, 0, -1e30F, 0,
                                   3e30F, 2,        7,        0,       0,       1, 1};
    const ROIAlign op{.sample_num = 0, .roi_end_mode = 0};
    return Sequence{launch_op(executor, op, features, executor.upload(OPCERT_FLOAT, {3, 5}, boxes))};
  });
}

// Its buffers are pages that exist only once they are touched, and it runs only the last block of a launch.
class LastBlockGpu final : public Gpu {
 public:
  void* allocate(size_t bytes) override {
    void* address =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    sizes_[address] = bytes;
    return address;
  }
  void free(void* address) noexcept override { munmap(address, sizes_.find(address)->second); }
  void copy_in(void* device, const void* host, size_t bytes) override { memcpy(device, host, bytes); }
  void copy_out(void* host, const void* device, size_t bytes) override { memcpy(host, device, bytes); }
  void launch(size_t kernel, const void* arguments, uint32_t blocks) override {
    ++launches;
    for (uint32_t i = 0; i < kThreadsPerBlock; ++i) step_thread(kernel, arguments, {blocks - 1, i});
  }
  void wait() override { ++waits; }

  int launches = 0;
  int waits = 0;

 private:
  std::map<void*, size_t> sizes_;
};

class CudaLaunches : public testing::Test {
 protected:
  template <class T>
  T& last(const Tensor& tensor) {
    executor_.flush();
    backend_->synchronize();
    return static_cast<T*>(tensor.memory.get())[tensor.size() - 1];
  }

  Tensor bytes_ending_in(uint8_t value, const Dims& dims) {
    Tensor tensor = executor_.allocate(OPCERT_UINT8, {dims});
    last<uint8_t>(tensor) = value;
    return tensor;
  }

  std::shared_ptr<LastBlockGpu> gpu_ = std::make_shared<LastBlockGpu>();
  std::unique_ptr<Backend> backend_ = make_backend(gpu_);
  Executor executor_{*backend_};
};

TEST_F(CudaLaunches, ASplitTakesOneForSixtyUnequalPartsAndDoesNotWait) {
  Dims lengths(120);
  for (size_t i = 0; i < lengths.size(); ++i) lengths[i] = i % 2 == 0 ? 1 : 3;
  const Tensor data = executor_.allocate(OPCERT_FLOAT, {{3, 240}});
  launch_op(executor_, SplitToSequence{1}, data, executor_.upload(OPCERT_INT64, {120}, lengths));
  executor_.flush();
  EXPECT_EQ(gpu_->waits, 0);
  backend_->synchronize();
  EXPECT_EQ(gpu_->launches, 2);
}

TEST_F(CudaLaunches, AnUpsampleDoesNotWaitForItsTables) {
  const Tensor image = executor_.allocate(OPCERT_UINT8, {{1, 3, 720, 1280}, Format::NCHW});
  launch_upsample_nearest(executor_, image, {1080, 1920}, 0, 0, false);
  executor_.flush();
  EXPECT_EQ(gpu_->launches, 1);
  EXPECT_EQ(gpu_->waits, 0);
}

TEST_F(CudaLaunches, ReachElementsPastTwoToThe32) {
  const Tensor a = bytes_ending_in(200, {1, 4099, 1025, 1027});
  EXPECT_EQ(
      last<uint8_t>(launch_binary(executor_, BinaryFunction::div, a, bytes_ending_in(8, {4099, 1, 1027}))),
      25);
  EXPECT_EQ(last<uint8_t>(launch_op(executor_, Divide{}, a, bytes_ending_in(4, a.dims()))), 50);
  EXPECT_EQ(last<uint8_t>(launch_slice(executor_, a, 3, 1, 1026)), 200);
  EXPECT_EQ(last<uint8_t>(launch_transpose(executor_, a, {0, 3, 2, 1})), 200);
  const Tensor image = a.view({a.dims(), Format::NCHW});
  EXPECT_EQ(last<uint8_t>(launch_upsample_nearest(executor_, image, {1026, 1030}, 0, 0, true)), 200);
}

}  // namespace
}  // namespace npu::cuda
