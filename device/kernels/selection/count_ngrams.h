#pragma once

#include "device/runtime/op.h"

namespace npu {

// An edge of the trie that holds the n-grams. Node 0 is the root.
struct NgramEdge {
  int64_t parent;
  int64_t token;
  int64_t child;
};

struct NgramEntry {
  // Where its tokens lead in the trie.
  int64_t node;
  // Of the output.
  int64_t column;
};

// Counts n-grams in each row of tokens, and weights the counts.
// Inputs: int64 tokens [C] or [N, C]; the NgramEdges, by parent and token, as int64 [edges, 3]; the
// NgramEntries as int64 [n-grams, 2]; and their float weights.
struct CountNgrams {
  int64_t columns = 0;
  int64_t max_skip = 0;
  // Counts each n-gram at most once.
  bool presence_only = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct CountNgramsArguments {
  static constexpr std::string_view kKernel = "CountNgrams";
  CountNgrams op;
  Tensor tokens;
  Tensor edges;
  Tensor entries;
  Tensor weights;
  Tensor output;
};

}  // namespace npu
