#include <hwy/base.h>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/host_kernel.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

template <class From, class To>
void convert(const CastArguments& args) {
  const From* in = elements<From>(args.input);
  To* out = elements<To>(args.output);
  const int64_t count = volume(args.input.storage.dims);
  for (int64_t i = 0; i < count; ++i) out[i] = hwy::ConvertScalarTo<To>(in[i]);
}

template <class To>
void convert_to(const CastArguments& args) {
  switch (args.input.type) {
    case OPCERT_INT64:
      return convert<int64_t, To>(args);
    case OPCERT_FLOAT16:
      return convert<hwy::float16_t, To>(args);
    case OPCERT_BFLOAT16:
      return convert<hwy::bfloat16_t, To>(args);
    case OPCERT_FLOAT:
      return convert<float, To>(args);
    case OPCERT_DOUBLE:
      return convert<double, To>(args);
    default:
      refuse(OPCERT_UNSUPPORTED, "it does not read {}", type_name(args.input.type));
  }
}

// Only boxes and regions pass through here, so there is too little to share between threads.
void cast(const CastArguments& args, Threads&) {
  if (args.output.type == OPCERT_FLOAT) return convert_to<float>(args);
  if (args.output.type == OPCERT_DOUBLE) return convert_to<double>(args);
  refuse(OPCERT_UNSUPPORTED, "it does not write {}", type_name(args.output.type));
}

const RegisterHostKernel<cast> kRegistration;

}  // namespace
}  // namespace npu
