#include "device/cuda/host_run/stepped_gpu.h"

#include <gmock/gmock.h>

#include <array>

#include "device/cuda/backend/stream.h"
#include "device/runtime/refusal.h"

// The host run has to catch what would go wrong on a GPU.
namespace npu::cuda {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class HostRun : public testing::Test {
 protected:
  void cast(const void* from, void* to, int64_t elements) {
    const CastKernel<int64_t, double> kernel{static_cast<const int64_t*>(from), static_cast<double*>(to),
                                             elements};
    stream_.launch("Cast", kernel, elements);
  }

  std::string fault() {
    try {
      stream_.wait();
    } catch (const Refusal& refusal) {
      EXPECT_EQ(refusal.status(), OPCERT_ERROR);
      return refusal.what();
    }
    return "";
  }

  std::shared_ptr<Gpu> gpu_ = make_stepped_gpu();
  Stream stream_{gpu_};
  Memory input_ = stream_.upload(std::array<int64_t, 3>{1, 2, 3}.data(), 24);
  Memory output_ = stream_.allocate(24);
};

TEST_F(HostRun, DoesNothingBeforeAWait) {
  std::array<double, 3> results{};
  cast(input_.get(), output_.get(), 3);
  input_.reset();
  gpu_->copy_out(results.data(), output_.get(), sizeof(results));
  EXPECT_THAT(results, ElementsAre(0, 0, 0));
  EXPECT_EQ(fault(), "");
  EXPECT_THAT(results, ElementsAre(1, 2, 3));
}

TEST_F(HostRun, NamesTheLaunchThatOverrunsABuffer) {
  cast(input_.get(), output_.get(), 4);
  EXPECT_EQ(fault(),
            "the host run faulted: a read of 8 bytes is outside every live buffer; launched since the last "
            "wait: Cast");
  EXPECT_EQ(fault(), "");
}

TEST_F(HostRun, CatchesABufferThatWasFreedBeforeItsLaunch) {
  void* freed = output_.get();
  cast(input_.get(), freed, 1);
  output_.reset();
  cast(input_.get(), freed, 1);
  EXPECT_THAT(fault(), HasSubstr("a write of 8 bytes is outside every live buffer"));
}

TEST_F(HostRun, CatchesAMisalignedAccess) {
  cast(static_cast<char*>(input_.get()) + 4, output_.get(), 1);
  EXPECT_THAT(fault(), HasSubstr("an access of 8 bytes is misaligned"));
}

TEST_F(HostRun, CatchesARace) {
  const StridedWalk one_place{{{Divisor::of(3), 0}}, 1};
  const StridedCopyKernel<uint64_t> kernel{static_cast<uint64_t*>(input_.get()),
                                           static_cast<uint64_t*>(output_.get()),
                                           3,
                                           0,
                                           one_place,
                                           one_place};
  stream_.launch("StridedCopy", kernel, 2);
  EXPECT_THAT(fault(), HasSubstr("race"));
}

TEST_F(HostRun, CatchesAnUnwrittenTailAtTheDownload) {
  std::array<double, 3> results{};
  cast(input_.get(), output_.get(), 2);
  EXPECT_THAT(
      [&] { stream_.download(results.data(), output_.get(), sizeof(results)); },
      testing::ThrowsMessage<Refusal>(HasSubstr("never written; launched since the last wait: Cast")));
}

TEST_F(HostRun, DeclinesAGridAboveTheLimit) {
  EXPECT_THAT([&] { cast(input_.get(), output_.get(), kMaxBlocks * kThreadsPerBlock + 1); },
              testing::ThrowsMessage<Refusal>(HasSubstr("more blocks than a grid has")));
}

}  // namespace
}  // namespace npu::cuda
