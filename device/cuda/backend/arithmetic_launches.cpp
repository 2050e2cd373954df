#include "device/cuda/backend/launches.h"
#include "device/cuda/backend/planning.h"

namespace npu::cuda {
namespace {

template <class Action>
void with_number(DataType type, const Action& action) {
  if (type == OPCERT_INT8) return action(int8_t{});
  if (type == OPCERT_INT16) return action(int16_t{});
  if (type == OPCERT_INT32) return action(int32_t{});
  if (type == OPCERT_INT64) return action(int64_t{});
  if (type == OPCERT_UINT8) return action(uint8_t{});
  if (type == OPCERT_UINT16) return action(uint16_t{});
  if (type == OPCERT_UINT32) return action(uint32_t{});
  if (type == OPCERT_UINT64) return action(uint64_t{});
  with_float(type, action);
}

template <class Action>
void with_pixel(DataType type, const Action& action) {
  if (type == OPCERT_UINT8) return action(uint8_t{});
  if (type == OPCERT_FLOAT16) return action(Float16{});
  if (type == OPCERT_FLOAT) return action(float{});
  refuse_type(type);
}

StridedWalk operand_walk(const BroadcastOperand& operand) {
  std::vector<Stride> strides;
  strides.reserve(operand.loops.size());
  for (const BroadcastLoop& loop : operand.loops) strides.push_back({loop.length, loop.step});
  return strided_walk(strides);
}

template <class From, class To>
void enqueue_cast(Stream& stream, const CastArguments& args) {
  const int64_t elements = volume(args.output.storage.dims);
  const CastKernel<From, To> kernel{address_of<From>(args.input), address_of<To>(args.output), elements};
  stream.launch(CastArguments::kKernel, kernel, elements);
}

template <class To>
bool try_cast_to(Stream& stream, const CastArguments& args) {
  const DataType from = args.input.type;
  if (from == OPCERT_FLOAT16) {
    enqueue_cast<Float16, To>(stream, args);
  } else if (from == OPCERT_BFLOAT16) {
    enqueue_cast<Bfloat16, To>(stream, args);
  } else if (from == OPCERT_INT64) {
    enqueue_cast<int64_t, To>(stream, args);
  } else {
    return false;
  }
  return true;
}

}  // namespace

void enqueue(Stream& stream, const BinaryArguments& args) {
  if (args.function != BinaryFunction::div) refuse(OPCERT_UNSUPPORTED, "the CUDA port only divides");
  stream.forget_kept_bytes(args.output.memory.get());
  with_number(args.output.type, [&]<class T>(T) {
    const DivKernel<T> kernel{.a = address_of<T>(args.a.tensor),
                              .b = address_of<T>(args.b.tensor),
                              .output = address_of<T>(args.output),
                              .elements = args.output.size(),
                              .a_walk = operand_walk(args.a),
                              .b_walk = operand_walk(args.b)};
    stream.launch(BinaryArguments::kKernel, kernel, packs_for<T>(kernel.elements));
  });
}

void enqueue(Stream& stream, const DivideArguments& args) {
  with_pixel(args.a.type, [&]<class A>(A) {
    with_pixel(args.b.type, [&]<class B>(B) {
      using Result = typename DivideKernel<A, B>::Result;
      const DivideKernel<A, B> kernel{address_of<A>(args.a), address_of<B>(args.b),
                                      address_of<Result>(args.output), args.output.size(), args.scale};
      stream.launch(DivideArguments::kKernel, kernel, packs_for<Result>(kernel.elements));
    });
  });
}

void enqueue(Stream& stream, const CastArguments& args) {
  const DataType from = args.input.type;
  const DataType to = args.output.type;
  if (from == OPCERT_FLOAT && to == OPCERT_DOUBLE) return enqueue_cast<float, double>(stream, args);
  if (to == OPCERT_FLOAT && try_cast_to<float>(stream, args)) return;
  if (to == OPCERT_DOUBLE && try_cast_to<double>(stream, args)) return;
  refuse(OPCERT_UNSUPPORTED, "the CUDA port does not cast {} to {}", type_name(from), type_name(to));
}

}  // namespace npu::cuda
