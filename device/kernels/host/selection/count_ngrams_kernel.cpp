#include <algorithm>
#include <vector>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/selection/count_ngrams.h"

namespace npu {
namespace {

// The root, which is no node's child, if there is none.
int64_t child_node(std::span<const NgramEdge> edges, int64_t parent, int64_t token) {
  const auto edge = std::partition_point(edges.begin(), edges.end(), [&](const NgramEdge& other) {
    return other.parent != parent ? other.parent < parent : other.token < token;
  });
  return edge != edges.end() && edge->parent == parent && edge->token == token ? edge->child : 0;
}

// How often the tokens lead to each node of the trie.
void count_visits(std::span<const NgramEdge> edges, std::span<const int64_t> tokens, int64_t max_skip,
                  std::vector<int64_t>& visits) {
  const int64_t length = std::ssize(tokens);
  visits.assign(edges.size() + 1, 0);
  for (int64_t start = 0; start < length; ++start) {
    const int64_t first = child_node(edges, 0, tokens[start]);
    if (first == 0) continue;
    ++visits[first];
    for (int64_t skip = 0; skip <= max_skip && start + skip + 1 < length; ++skip) {
      int64_t node = first;
      for (int64_t at = start + skip + 1; at < length && node != 0; at += skip + 1) {
        node = child_node(edges, node, tokens[at]);
        ++visits[node];
      }
    }
  }
}

void count_ngrams(const CountNgramsArguments& args, Threads& threads) {
  constexpr int64_t kCostOfAToken = 32;
  const int64_t length = args.tokens.dim(-1);
  const int64_t columns = args.op.columns;
  const std::span edges(elements<const NgramEdge>(args.edges), args.edges.dim(0));
  const std::span entries(elements<const NgramEntry>(args.entries), args.entries.dim(0));
  threads.for_ranges(
      args.output.size() / columns, length * kCostOfAToken + columns, [&](int64_t begin, int64_t end) {
        std::vector<int64_t> visits;
        for (int64_t row = begin; row < end; ++row) {
          count_visits(edges, std::span(elements<const int64_t>(args.tokens) + row * length, length),
                       args.op.max_skip, visits);
          float* out = elements<float>(args.output) + row * columns;
          std::fill_n(out, columns, 0.0F);
          for (size_t i = 0; i < entries.size(); ++i) {
            const int64_t count = visits[entries[i].node];
            if (count == 0) continue;
            out[entries[i].column] +=
                static_cast<float>(args.op.presence_only ? 1 : count) * elements<float>(args.weights)[i];
          }
        }
      });
}

const RegisterHostKernel<count_ngrams> kCountNgrams;

}  // namespace
}  // namespace npu
