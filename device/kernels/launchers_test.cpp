#include <gmock/gmock.h>

#include <numeric>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/host_backend.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/image/roi_align.h"
#include "device/kernels/image/upsample_nearest.h"
#include "device/kernels/movement/trans_data.h"
#include "device/kernels/movement/views.h"
#include "device/runtime/refusal.h"

// What no model can express: storage formats, direct launches and a failing back end.
namespace npu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Launchers : public testing::Test {
 protected:
  Tensor counting(const Layout& original, const Layout& storage) {
    Tensor tensor = executor_.allocate(OPCERT_FLOAT, original, storage);
    std::iota(elements<float>(tensor), elements<float>(tensor) + tensor.size(), 1.0F);
    return tensor;
  }
  Tensor counting(const Layout& layout) { return counting(layout, layout); }

  std::vector<float> stored(const Tensor& tensor) {
    executor_.flush();
    return {elements<float>(tensor), elements<float>(tensor) + volume(tensor.storage.dims)};
  }

  Tensor upsample(const Tensor& input, const Dims& size) {
    return launch_upsample_nearest(executor_, input, size, 0, 0, false);
  }

  std::unique_ptr<Backend> backend_ = make_host_backend();
  Executor executor_{*backend_};
};

TEST_F(Launchers, ReshapeIsAViewWithNoKernel) {
  const Value data = counting({{2, 3}});
  const Value shape = executor_.allocate(OPCERT_INT64, {{1}});
  *elements<int64_t>(std::get<Tensor>(shape)) = -1;
  const Tensor result = Reshape{}.launch(executor_, Operands({&data, &shape}));
  executor_.flush();
  EXPECT_EQ(result.dims(), Dims{6});
  EXPECT_EQ(result.memory, std::get<Tensor>(data).memory);
  EXPECT_THAT(executor_.launched(), testing::IsEmpty());
}

TEST_F(Launchers, Nc1hwc0BlocksChannelsAndPadsWithZeros) {
  const Tensor blocked = launch_to_nc1hwc0(executor_, counting({{2, 20, 7, 9}, Format::NCHW}));
  EXPECT_EQ(blocked.dims(), (Dims{2, 20, 7, 9}));
  EXPECT_EQ(blocked.storage, (Layout{{2, 2, 7, 9, 16}, Format::NC1HWC0}));
  const std::vector<float> values = stored(blocked);
  const size_t second_block = size_t{7} * 9 * 16;
  EXPECT_EQ(values[second_block + 16 + 1], 17 * 63 + 2);
  EXPECT_EQ(values[second_block + 4], 0);
  const Tensor bytes = executor_.allocate(OPCERT_UINT8, {{2, 20, 7, 9}, Format::NCHW});
  EXPECT_EQ(launch_to_nc1hwc0(executor_, bytes).storage.dims, (Dims{2, 1, 7, 9, 32}));
}

TEST_F(Launchers, UpsampleResizesEachShapeByItsOwnFormat) {
  const Tensor output =
      upsample(counting({{1, 2, 1, 2}, Format::NCHW}, {{1, 1, 2, 2}, Format::NHWC}), {1, 4});
  EXPECT_EQ(output.original, (Layout{{1, 2, 1, 4}, Format::NCHW}));
  EXPECT_EQ(output.storage, (Layout{{1, 1, 4, 2}, Format::NHWC}));
  EXPECT_THAT(stored(output), ElementsAre(1, 2, 1, 2, 3, 4, 3, 4));
}

TEST_F(Launchers, UpsampleRefusesWhatItCannotRead) {
  const Tensor image = counting({{1, 1, 2, 2}, Format::NCHW});
  EXPECT_THAT([&] { upsample(image, {4}); },
              ThrowsMessage<Refusal>(HasSubstr("'output_size' has 1 entries")));
  EXPECT_THAT([&] { upsample(image, {4, 0}); }, ThrowsMessage<Refusal>(HasSubstr("not positive")));
  EXPECT_THAT([&] { upsample({}, {4, 4}); }, ThrowsMessage<Refusal>(HasSubstr("no input")));
  EXPECT_THAT([&] { upsample(launch_to_nc1hwc0(executor_, image), {4, 4}); },
              ThrowsMessage<Refusal>(HasSubstr("NC1HWC0")));
  EXPECT_THAT([&] { upsample(counting({{1, 1, 2, 2}}), {4, 4}); },
              ThrowsMessage<Refusal>(HasSubstr("format ND")));
  EXPECT_THAT([&] { upsample(counting({{2, 2}, Format::NHWC}), {4, 4}); },
              ThrowsMessage<Refusal>(HasSubstr("does not suit")));
}

TEST_F(Launchers, AFailedLaunchIsPassedOn) {
  launch_cast(executor_, counting({{1}}), OPCERT_STRING);
  EXPECT_THAT([&] { executor_.flush(); }, ThrowsMessage<Refusal>("kernel Cast: it does not write string"));
}

TEST_F(Launchers, RoiAlignSurvivesAnyBox) {
  const Value features = counting({{1, 1, 2, 2}});
  const Value rois = counting({{4, 5}});
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> boxes{7, 0,      0,      1,     1,     0,    kNan, 0, 1, 1,
                                 0, -1e30F, -1e30F, 1e30F, 1e30F, 0.9F, 0,    0, 1, 1};
  std::ranges::copy(boxes, elements<float>(std::get<Tensor>(rois)));
  const Tensor output =
      ROIAlign{.sample_num = 0, .roi_end_mode = 0}.launch(executor_, Operands({&features, &rois}));
  EXPECT_THAT(stored(output), ElementsAre(0, 0, 0, 2.5F));
}

// Together, the boxes need several batches and are pooled in blocks of channels. One alone is pooled by
// planes.
TEST_F(Launchers, RoiAlignDependsNeitherOnTheFormatNorOnTheOtherBoxes) {
  constexpr int64_t kBoxes = 3000;
  const Tensor rois = counting({{kBoxes, 5}});
  for (int64_t i = 0; i < rois.size(); ++i)
    elements<float>(rois)[i] = i % 5 == 0 ? static_cast<float>(i % 2) : static_cast<float>(i * 37 % 101) / 3;
  const auto pool = [&](const Value& features, const Value& boxes) {
    const Tensor output =
        ROIAlign{.pooled_height = 2, .pooled_width = 3}.launch(executor_, Operands({&features, &boxes}));
    return stored(launch_cast(executor_, output, OPCERT_FLOAT));
  };
  for (const DataType type : {OPCERT_FLOAT, OPCERT_FLOAT16}) {
    const Tensor features = launch_cast(executor_, counting({{2, 20, 35, 33}}), type);
    std::vector<float> alone;
    for (int64_t k = 0; k < kBoxes; ++k)
      std::ranges::copy(pool(features, rois.rows(k, 1)), std::back_inserter(alone));
    EXPECT_EQ(pool(features, rois), alone);
    EXPECT_EQ(pool(launch_to_nc1hwc0(executor_, features.view({features.dims(), Format::NCHW})), rois),
              alone);
  }
}

}  // namespace
}  // namespace npu
