#pragma once

#include "device/runtime/op.h"

// Sequences and optionals. The host keeps the lists, and their tensors are shared, never copied.
namespace npu {

// Inputs: any number of tensors.
struct SequenceConstruct {
  std::string describe() const { return "SequenceConstruct"; }
  Sequence launch(Executor&, const Operands& in) const { return in.tensors(); }
};

// Inputs: a sequence, an optional position, and the tensor to insert there. Without one, it erases.
struct SequenceSplice {
  std::string describe() const { return "SequenceSplice"; }
  Sequence launch(Executor& executor, const Operands& in) const;
};

// Inputs: a sequence and a position.
struct SequenceAt {
  std::string describe() const { return "SequenceAt"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct SequenceLength {
  std::string describe() const { return "SequenceLength"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct ConcatFromSequence {
  int64_t axis = 0;
  bool is_new_axis = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct HasValue {
  std::string describe() const { return "HasValue"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Gives its input, which may be absent, as it is.
struct Forward {
  bool refuses_empty = false;

  std::string describe() const;
  Value launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
