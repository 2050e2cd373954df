#include <algorithm>
#include <cmath>
#include <csignal>
#include <stdexcept>

#include "conformance/mutants/ports/mutant.h"

// Reshape and SplitToSequence.
namespace opcert::mutants {
namespace {

Run changing_elements(const std::function<Real(Real)>& function) {
  return altering([function](Call&, Value& output) {
    if (is_real(output.tensor.type())) map_elements(output.tensor, function);
  });
}

void copy_zeros_from_the_back(Call& call) {
  const Shape& source = operand(call, 0).shape();
  Tensor& shape = operand(call, 1);
  for (int64_t i = 0; i < shape.size() && attribute<int64_t>(call, "allowzero", 0) == 0; ++i) {
    const int64_t axis = i + std::ssize(source) - shape.size();
    if (shape.integer(i) == 0 && axis >= 0) shape.set_integer(i, source[axis]);
  }
}

void split_as_if_contiguous(Call& call, Value& output) {
  int64_t next = 0;
  for (Value& chunk : output.items) {
    for (int64_t i = 0; i < chunk.tensor.size(); ++i) chunk.tensor.set_raw(i, operand(call, 0).raw(next++));
  }
}

void obey_keepdims_beside_split(Call& call) {
  const Tensor* split = find_operand(call, 1);
  if (split != nullptr && split->rank() == 0 && split->integer(0) == 1) node_of(call).inputs.pop_back();
}

void read_int32_split_as_int64(Call& call) {
  Tensor* split = find_operand(call, 1);
  if (split == nullptr || split->type() != ElementType::int32) return;
  *split = Tensor::unpack(ElementType::int64, split->shape(),
                          split->pack() + std::string(4 * split->size(), '\0'));
}

const DefineMutants<Kind::wrong> kWrong({
    {"reshape-ignores-allowzero", "Reshape", ignoring("allowzero"), "float", "14"},
    {"reshape-allowzero-defaults-to-1", "Reshape", defaulting("allowzero", int64_t{1}), "float", "14"},
    {"reshape-zero-copies-from-the-back", "Reshape", misreading(copy_zeros_from_the_back), "float", "7"},
    {"reshape-scalar-becomes-a-vector", "Reshape", altering([](Call&, Value& output) {
       if (output.tensor.rank() == 0) output.tensor = output.tensor.reshaped({1});
     })},
    {"reshape-traps-inferring-from-empty", "Reshape", misreading([](Call& call) {
       if (operand(call, 0).size() == 0 && std::ranges::count(operand(call, 1).integers(), -1) > 0)
         std::raise(SIGFPE);
     })},
    {"reshape-drops-the-last-half-byte", "Reshape",
     writing([](char* buffer, std::string_view bytes, const Tensor& tensor) {
       bytes.copy(buffer, bits_of(tensor.type()) == 4 ? tensor.size() / 2 : bytes.size());
     }),
     "int4", "21"},
    {"reshape-int64-through-double", "Reshape",
     changing_elements([](Real x) { return static_cast<double>(x); }), "int64", "7"},
    {"reshape-loses-negative-zero", "Reshape", changing_elements([](Real x) { return x + 0; }), "float", "7"},
    {"reshape-flushes-subnormals", "Reshape",
     changing_elements([](Real x) { return x != 0 && std::fabs(x) < 0x1p-126L ? 0 : x; }), "float", "7"},
    {"reshape-cuts-strings-at-a-zero-byte", "Reshape", altering([](Call&, Value& output) {
       for (int64_t i = 0; output.tensor.type() == ElementType::string && i < output.tensor.size(); ++i) {
         const std::string text(output.tensor.raw(i));
         output.tensor.set_raw(i, text.substr(0, text.find('\0')));
       }
     }),
     "string", "7"},
    {"reshape-constant-data-is-not-uploaded", "Reshape", misreading([](Call& call) {
       Tensor& data = operand(call, 0);
       if (call.model.initializers.contains(node_of(call).inputs[0]))
         data = Tensor(data.type(), data.shape());
     }),
     "float", "7"},

    {"split-ignores-axis", "SplitToSequence", ignoring("axis")},
    {"split-keepdims-defaults-to-0", "SplitToSequence", defaulting("keepdims", int64_t{0})},
    {"split-obeys-keepdims-beside-split", "SplitToSequence", misreading(obey_keepdims_beside_split), "float",
     "11"},
    {"split-any-negative-axis-is-the-last", "SplitToSequence", misreading([](Call& call) {
       if (attribute<int64_t>(call, "axis", 0) < 0) node_of(call).set("axis", int64_t{-1});
     }),
     "float", "11"},
    {"split-drops-the-short-last-chunk", "SplitToSequence", altering([](Call& call, Value& output) {
       const bool scalar = find_operand(call, 1) != nullptr && operand(call, 1).rank() == 0;
       if (scalar && output.items.size() > 1 &&
           output.items.back().tensor.shape() != output.items[0].tensor.shape())
         output.items.pop_back();
     }),
     "float", "11"},
    {"split-forgets-the-outer-stride", "SplitToSequence", altering(split_as_if_contiguous), "float", "11"},
    {"split-reads-int32-split-as-int64", "SplitToSequence", misreading(read_int32_split_as_int64), "float",
     "11"},
    {"split-omits-empty-chunks", "SplitToSequence", altering([](Call&, Value& output) {
       std::erase_if(output.items, [](const Value& chunk) { return chunk.tensor.size() == 0; });
     }),
     "float", "11"},
});

const DefineMutants<Kind::right> kRight({
    {"reshape-changes-the-sign-of-nan", "Reshape",
     changing_elements([](Real x) { return std::isnan(x) ? -x : x; }), "float,double"},
    {"split-refuses-zero-lengths", "SplitToSequence", misreading([](Call& call) {
       const Tensor* split = find_operand(call, 1);
       if (split != nullptr && std::ranges::count(split->integers(), 0) > 0)
         throw std::runtime_error("split must be positive");
     })},
});

}  // namespace
}  // namespace opcert::mutants
