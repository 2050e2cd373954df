#include <algorithm>
#include <map>

#include "device/kernels/selection/count_ngrams.h"
#include "device/parser/plugins/common/lowering.h"
#include "device/parser/plugins/common/strings.h"

namespace npu {
namespace {

enum class Weighting { tf, idf, tf_idf };

using Ngram = std::span<const int64_t>;

// `starts` has where the 1-grams, the 2-grams and so on begin.
std::vector<Ngram> split_pool(const Dims& pool, const Dims& starts) {
  std::vector<Ngram> ngrams;
  for (int64_t n = 1; n <= std::ssize(starts); ++n) {
    const int64_t begin = starts[n - 1];
    const int64_t end = n < std::ssize(starts) ? starts[n] : std::ssize(pool);
    check(begin <= end && end <= std::ssize(pool) && (end - begin) % n == 0,
          "attribute 'ngram_counts': {} to {} in a pool of {} are no whole {}-grams", begin, end, pool.size(),
          n);
    for (int64_t at = begin; at < end; at += n) ngrams.emplace_back(pool.data() + at, n);
  }
  return ngrams;
}

// Builds the constant inputs of CountNgrams.
class NgramTables {
 public:
  void add(Ngram ngram, int64_t column, float weight) {
    int64_t node = 0;
    for (const int64_t token : ngram)
      node = children_.try_emplace({node, token}, std::ssize(children_) + 1).first->second;
    entries_.push_back({node, column});
    weights_.push_back(weight);
  }

  Edges inputs_after(NodeParser& node, const Edge& tokens) const {
    std::vector<NgramEdge> edges;
    edges.reserve(children_.size());
    for (const auto& [from, child] : children_) edges.push_back({from.first, from.second, child});
    return {tokens, node.constant(OPCERT_INT64, {std::ssize(edges), 3}, edges),
            node.constant(OPCERT_INT64, {std::ssize(entries_), 2}, entries_),
            node.constant(OPCERT_FLOAT, {std::ssize(weights_)}, weights_)};
  }

 private:
  // By parent and token.
  std::map<std::pair<int64_t, int64_t>, int64_t> children_;
  std::vector<NgramEntry> entries_;
  std::vector<float> weights_;
};

const Dims& read_pool(NodeParser& node, DataType tokens) {
  const std::string_view unfit = tokens == OPCERT_STRING ? "pool_int64s" : "pool_strings";
  check(!node.has(unfit), "attribute '{}' does not suit tokens of {}", unfit, type_name(tokens));
  expect_comparable(tokens);
  return node.required<Dims>("pool_int64s");
}

Edges parse_tf_idf_vectorizer(NodeParser& node) {
  const Edge tokens = node.input("X", kIndexTypes | TypeSet{OPCERT_STRING});
  const int64_t shortest = node.integer("min_gram_length", {.lowest = 1, .highest = INT64_MAX});
  const int64_t longest = node.integer("max_gram_length", {.lowest = shortest, .highest = INT64_MAX});
  const int64_t max_skip = node.integer("max_skip_count", {.lowest = 0, .highest = INT64_MAX});
  const auto weighting = node.required_choice<Weighting>("mode", {"TF", "IDF", "TFIDF"});
  const Dims starts = node.integers("ngram_counts", {.lowest = 0});
  const Dims columns = node.integers("ngram_indexes", {.lowest = 0, .highest = INT64_MAX - 1});
  check(!columns.empty(), "attribute 'ngram_indexes' is empty");
  const auto* weights = node.find<std::vector<float>>("weights");
  check(weights == nullptr || weights->size() == columns.size(),
        "attribute 'weights' must have an entry for each of {} n-grams", columns.size());
  const std::vector<Ngram> ngrams = split_pool(read_pool(node, tokens.type), starts);
  check(ngrams.size() == columns.size(), "attribute 'ngram_indexes' has {} entries for {} n-grams",
        columns.size(), ngrams.size());

  NgramTables tables;
  for (size_t i = 0; i < ngrams.size(); ++i) {
    if (std::ssize(ngrams[i]) < shortest || std::ssize(ngrams[i]) > longest) continue;
    tables.add(ngrams[i], columns[i], weights != nullptr && weighting != Weighting::tf ? (*weights)[i] : 1);
  }
  const CountNgrams op{.columns = std::ranges::max(columns) + 1,
                       .max_skip = max_skip,
                       .presence_only = weighting == Weighting::idf};
  return {node.emit(op, tables.inputs_after(node, emit_cast(node, tokens, OPCERT_INT64)), OPCERT_FLOAT)};
}

const RegisterPlugins kTfIdfVectorizer({{"TfIdfVectorizer", 9, parse_tf_idf_vectorizer}});

}  // namespace
}  // namespace npu
