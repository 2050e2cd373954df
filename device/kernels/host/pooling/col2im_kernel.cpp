#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/pooling/col2im.h"

namespace npu {
namespace {

// Neighbouring elements of one channel's columns, which go to one row of its image.
struct ColumnRun {
  int64_t source = 0;
  int64_t target = 0;
  int64_t count = 0;
};

// The runs are the same for every channel, and there are no more of them than one channel has elements.
std::vector<ColumnRun> column_runs(const WindowGeometry& geometry) {
  const size_t rank = geometry.axes.size();
  const Dims source_steps =
      dense_steps(geometry.each(&WindowAxis::windows, geometry.each(&WindowAxis::kernel)));
  const Dims target_steps = dense_steps(geometry.each(&WindowAxis::length));
  std::vector<ColumnRun> runs(1);
  for (size_t i = 0; i < rank; ++i) {
    const WindowAxis& axis = geometry.axes[i];
    std::vector<ColumnRun> finer;
    for (const ColumnRun& run : runs) {
      for (int64_t tap = 0; tap < axis.kernel; ++tap) {
        const WindowRange inside = axis.windows_inside(tap);
        const int64_t count = i + 1 == rank ? inside.size() : 1;
        for (int64_t window = inside.begin; window < inside.end; window += count) {
          finer.push_back({run.source + tap * source_steps[i] + window * source_steps[rank + i],
                           run.target + axis.position(window, tap) * target_steps[i], count});
        }
      }
    }
    runs = std::move(finer);
  }
  return runs;
}

using RunAdder = void (*)(const void* from, void* to, int64_t count, int64_t stride);

// An element is `kParts` values of type T.
template <class T, int64_t kParts, class Combine = std::plus<T>>
void add_run(const void* from, void* to, int64_t count, int64_t stride) {
  const T* source = static_cast<const T*>(from);
  T* target = static_cast<T*>(to);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t part = 0; part < kParts; ++part) {
      T& sum = target[i * stride * kParts + part];
      sum = Combine()(sum, source[i * kParts + part]);
    }
  }
}

struct KeepLater {
  uint64_t operator()(uint64_t, uint64_t later) const { return later; }
};

RunAdder run_adder(DataType type) {
  if (type == OPCERT_FLOAT) return add_run<float, 1>;
  if (type == OPCERT_DOUBLE) return add_run<double, 1>;
  if (type == OPCERT_COMPLEX64) return add_run<float, 2>;
  if (type == OPCERT_COMPLEX128) return add_run<double, 2>;
  if (type == OPCERT_STRING) return add_run<uint64_t, 2, KeepLater>;
  if (type == OPCERT_BOOL) return add_run<uint8_t, 1, std::bit_or<uint8_t>>;
  return with_integer_type(type, []<class T>(T) -> RunAdder { return add_run<std::make_unsigned_t<T>, 1>; });
}

void col2im(const Col2ImArguments& args, Threads& threads) {
  const RunAdder add = run_adder(args.image.type);
  const auto runs = args.columns.size() > 0 ? column_runs(args.geometry) : std::vector<ColumnRun>();
  const auto bytes = static_cast<int64_t>(element_bytes(args.image.type));
  const int64_t stride = args.geometry.axes.back().stride;
  const int64_t planes = args.image.dim(0) * args.image.dim(1);
  const int64_t sources = args.columns.size() / planes;
  const int64_t pixels = args.image.size() / planes;
  threads.for_ranges(planes, sources + pixels, [&](int64_t begin, int64_t end) {
    for (int64_t plane = begin; plane < end; ++plane) {
      const char* columns = elements<char>(args.columns) + plane * sources * bytes;
      char* image = elements<char>(args.image) + plane * pixels * bytes;
      std::memset(image, 0, pixels * bytes);
      for (const ColumnRun& run : runs)
        add(columns + run.source * bytes, image + run.target * bytes, run.count, stride);
    }
  });
}

const RegisterHostKernel<col2im> kCol2Im;

}  // namespace
}  // namespace npu
