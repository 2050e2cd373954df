#include "device/kernels/movement/strided_copy.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>

#include "device/kernels/host/host_backend.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/streaming.h"

// Generated cases are too small, and their targets too regular, to reach every kind of tile.
namespace npu {
namespace {

class RandomCopies {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure has to happen again.
  explicit RandomCopies(Backend& backend) : executor_(backend) {}

  void check_one() {
    const DataType type =
        pick(std::array{OPCERT_UINT8, OPCERT_FLOAT16, OPCERT_FLOAT, OPCERT_DOUBLE, OPCERT_COMPLEX128});
    const Dims box = draw_box();
    const Strided source = draw_place(type, box, true);
    const Strided target = draw_place(type, box, false);
    const std::vector<char> expected = copy_one_by_one(box, source, target);
    launch_strided_copy(executor_, box, source, target);
    executor_.flush();
    ASSERT_EQ(std::memcmp(expected.data(), elements<char>(target.tensor), expected.size()), 0)
        << type_name(type) << dims_text(box) << " from " << dims_text(source.steps) << " to "
        << dims_text(target.steps);
  }

 private:
  template <class T, size_t kCount>
  T pick(const std::array<T, kCount>& choices) {
    return choices[random_() % kCount];
  }

  Dims draw_box() {
    Dims box(random_() % 5);
    do {
      for (int64_t& dim : box) dim = pick(std::array{1, 2, 2, 3, 3, 4, 5, 8, 16, 17, 33, 64, 70, 300, 17000});
    } while (std::ranges::count(box, 17000) > 1 || volume(box) > kMostElements);
    return box;
  }

  // The axes in any order, some with gaps, backward or repeated, in a tensor of noise that just holds them.
  Strided draw_place(DataType type, const Dims& box, bool may_repeat) {
    Dims order = axis_range(0, std::ssize(box));
    if (random_() % 2 == 0) std::shuffle(order.begin(), order.end(), random_);
    Strided place{{}, 0, Dims(box.size())};
    int64_t extent = 1;
    for (const int64_t axis : order) {
      if (may_repeat && random_() % 6 == 0) continue;
      const int64_t step = extent + pick(std::array{0, 0, 0, 0, 0, 0, 1, 2});
      extent += step * (box[axis] - 1);
      place.steps[axis] = random_() % 8 == 0 ? -step : step;
      if (place.steps[axis] < 0) place.offset += step * (box[axis] - 1);
    }
    place.tensor = executor_.allocate(type, {{extent}});
    std::generate_n(elements<uint8_t>(place.tensor), place.tensor.stored_bytes(),
                    [&] { return random_() >> 8; });
    return place;
  }

  static std::vector<char> copy_one_by_one(const Dims& box, const Strided& source, const Strided& target) {
    const char* before = elements<char>(target.tensor);
    std::vector<char> after(before, before + target.tensor.stored_bytes());
    const size_t bytes = element_bytes(target.tensor.type);
    for (int64_t i = volume(box); i-- > 0;) {
      int64_t from = source.offset;
      int64_t to = target.offset;
      int64_t rest = i;
      for (size_t axis = 0; axis < box.size(); rest /= box[axis++]) {
        from += rest % box[axis] * source.steps[axis];
        to += rest % box[axis] * target.steps[axis];
      }
      std::memcpy(&after[to * bytes], elements<char>(source.tensor) + from * bytes, bytes);
    }
    return after;
  }

  static constexpr int64_t kMostElements = 70000;
  Executor executor_;
  std::minstd_rand random_;
};

void check_random_copies() {
  for (const std::string& instruction_set : host_instruction_sets()) {
    const auto backend = make_host_backend({.threads = 2, .instruction_set = instruction_set});
    RandomCopies copies(*backend);
    for (int i = 0; i < 2000; ++i) ASSERT_NO_FATAL_FAILURE(copies.check_one()) << instruction_set;
  }
}

TEST(StridedCopy, AgreesWithCopyingOneByOne) { check_random_copies(); }

TEST(StridedCopy, AgreesWithCopyingOneByOneWhenItStreams) {
  assume_cache_bytes(1);
  check_random_copies();
  assume_cache_bytes(0);
}

}  // namespace
}  // namespace npu
