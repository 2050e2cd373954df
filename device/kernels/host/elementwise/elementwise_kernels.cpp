#include "device/kernels/elementwise/division.h"
#include "device/kernels/host/conversion/row_converter.h"
#include "device/kernels/host/elementwise/tile_functions.h"

namespace npu {
namespace {

TileFunction best_function(UnaryFunction function, DataType type) {
  if (const TileFunction found = vector_function(function, type); found.run != nullptr) return found;
  if (kFloats.has(type)) return real_function(function);
  const TileFunction found = integer_function(function, type);
  return found.run != nullptr ? found : best_function(function, OPCERT_DOUBLE);
}

TileFunction best_function(BinaryFunction function, DataType a, DataType b) {
  if (const TileFunction found = vector_function(function, a); found.run != nullptr) return found;
  if (kFloats.has(a)) return real_function(function);
  return kFloats.has(b) ? integer_to_real_power() : integer_function(function, a);
}

// For a Pow in float with one exponent for all elements.
TileFunction fixed_power(const BinaryArguments& args) {
  const Tensor& exponents = args.b.tensor;
  if (args.function != BinaryFunction::pow || working_type(args.output.type) != OPCERT_FLOAT ||
      exponents.size() != 1)
    return {};
  double exponent = 0;
  row_converter(exponents.type, OPCERT_DOUBLE)(elements<void>(exponents), &exponent, 1);
  return vector_power(exponent);
}

template <class Word>
void select_words(const ElementTile& tile) {
  const auto* condition = static_cast<const uint8_t*>(tile.operands[0]);
  // Indexed, because a branch on the condition would often be mispredicted.
  const std::array sources{static_cast<const Word*>(tile.operands[1]),
                           static_cast<const Word*>(tile.operands[2])};
  auto* results = static_cast<Word*>(tile.results);
  for (size_t i = 0, length = tile.length; i < length; ++i) results[i] = sources[condition[i] == 0][i];
}

void unary_kernel(const UnaryArguments& args, Threads& threads) {
  run_in_tiles(threads, best_function(args.op.function, args.x.tensor.type), {&args.x}, args.output,
               {args.op.alpha, args.op.beta});
}

void binary_kernel(const BinaryArguments& args, Threads& threads) {
  if (const TileFunction power = fixed_power(args); power.run != nullptr)
    return run_in_tiles(threads, power, {&args.a}, args.output);
  run_in_tiles(threads, best_function(args.function, args.a.tensor.type, args.b.tensor.type),
               {&args.a, &args.b}, args.output);
}

void select_kernel(const SelectArguments& args, Threads& threads) {
  const DataType type = args.output.type;
  const auto run = with_element_word(type, []<class Word>(Word) { return &select_words<Word>; });
  run_in_tiles(threads, {run, {OPCERT_BOOL, type, type}, type},
               {&args.condition, &args.if_true, &args.if_false}, args.output);
}

void clamp_kernel(const ClampArguments& args, Threads& threads) {
  run_in_tiles(threads, vector_clamp(args.output.type), {&args.x, &args.lowest, &args.highest}, args.output);
}

void divide_kernel(const DivideArguments& args, Threads& threads) {
  const BroadcastOperand a{args.a, {{args.a.size(), 1}}};
  const BroadcastOperand b{args.b, {{args.b.size(), 1}}};
  run_in_tiles(threads, vector_scaled_quotient(args.a.type, args.b.type), {&a, &b}, args.output,
               {args.scale});
}

const RegisterHostKernel<unary_kernel> kUnaryKernel;
const RegisterHostKernel<binary_kernel> kBinaryKernel;
const RegisterHostKernel<select_kernel> kSelectKernel;
const RegisterHostKernel<clamp_kernel> kClampKernel;
const RegisterHostKernel<divide_kernel> kDivideKernel;

}  // namespace
}  // namespace npu
