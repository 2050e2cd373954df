#pragma once

#include <string>
#include <vector>

#include "device/runtime/executor.h"
#include "device/runtime/refusal.h"

// What a device op is written against.
namespace npu {

// The inputs of one device op.
class Operands {
 public:
  using Spares = std::vector<const Tensor*>;

  explicit Operands(std::vector<const Value*> values, Spares spares = {})
      : values_(std::move(values)), spares_(std::move(spares)) {}

  size_t size() const { return values_.size(); }
  bool has(size_t i) const { return i < size() && !std::holds_alternative<std::monostate>(*values_[i]); }
  const Value& value(size_t i) const { return *values_.at(i); }
  const Tensor& operator[](size_t i) const;
  const Sequence& sequence(size_t i) const;
  // All of them, which are tensors.
  std::vector<Tensor> tensors() const;
  // Those whose memory nothing else holds, and nothing reads after this op. It may put its output there.
  const Spares& spares() const { return spares_; }

 private:
  std::vector<const Value*> values_;
  Spares spares_;
};

// A device op is a plain structure of typed attributes with these two members. launch() checks shapes,
// allocates, and queues kernels. It returns a Tensor, a Sequence or a Value, or Values for several outputs.
// An op whose kernel packs constant operands says so with `static constexpr bool kPacksWeights = true`.
template <class Op>
concept DeviceOp = requires(const Op& op, Executor& executor, const Operands& in) {
  { op.describe() } -> std::same_as<std::string>;
  op.launch(executor, in);
};

}  // namespace npu
