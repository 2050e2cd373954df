#include "reference/accuracy/sum.h"
#include "reference/engine/operator.h"

namespace opcert {
namespace {

// An integer token is held as its digits.
using Tokens = std::vector<std::string>;
using Integers = std::vector<int64_t>;

// Each n-gram, with its place in the pool.
using Pool = std::map<Tokens, int64_t>;

Tokens pool_tokens(const Node& node, ElementType input_type) {
  const bool of_strings = input_type == ElementType::string;
  require(node.has("pool_strings") == of_strings && node.has("pool_int64s") != of_strings,
          "{} input needs {}, and no other pool", input_type, of_strings ? "pool_strings" : "pool_int64s");
  if (of_strings) return node.attr<Tokens>("pool_strings");
  Tokens tokens;
  for (const int64_t token : node.attr<Integers>("pool_int64s")) tokens.push_back(std::to_string(token));
  return tokens;
}

Pool read_pool(const Node& node, const Tokens& tokens, int64_t index_count) {
  const auto& starts = node.attr<Integers>("ngram_counts");
  if (!starts.empty() && starts[0] != 0) node.mark_unfair("the pool does not begin with its 1-grams");
  Pool pool;
  int64_t count = 0;
  for (int64_t n = 1; n <= std::ssize(starts); ++n) {
    const int64_t start = starts[n - 1];
    const int64_t end = n < std::ssize(starts) ? starts[n] : std::ssize(tokens);
    require(0 <= start && start <= end && end <= std::ssize(tokens) && (end - start) % n == 0,
            "ngram_counts does not mark off whole {}-grams in the pool", n);
    for (int64_t at = start; at < end; at += n) {
      if (!pool.emplace(Tokens(tokens.begin() + at, tokens.begin() + at + n), count++).second)
        node.mark_unfair("the text does not say how an n-gram that is in the pool twice counts");
    }
  }
  require(count == index_count, "the pool has {} n-grams, but ngram_indexes has {} entries", count,
          index_count);
  return pool;
}

struct Scan {
  int64_t shortest;
  int64_t longest;
  int64_t most_skipped;
};

Scan read_scan(const Node& node) {
  const int64_t shortest = node.at_least("min_gram_length", 1);
  const int64_t longest = node.at_least("max_gram_length", shortest);
  const int64_t pooled = std::ssize(node.attr<Integers>("ngram_counts"));
  if (longest > pooled) node.allow_refusal("ngram_counts does not reach max_gram_length");
  return {shortest, std::min(longest, pooled), node.at_least("max_skip_count", 0)};
}

// How often each n-gram of the pool is in the row.
Integers count_ngrams(const Tokens& row, const Pool& pool, int64_t pool_size, const Scan& scan) {
  const int64_t length = std::ssize(row);
  Integers counts(pool_size);
  for (int64_t n = scan.shortest; n <= scan.longest; ++n) {
    // A 1-gram has nothing to skip, and is found once.
    const int64_t widest = n == 1 ? 1 : std::min(scan.most_skipped, length) + 1;
    Tokens gram(n);
    for (int64_t step = 1; step <= widest; ++step) {
      for (int64_t start = 0; start + (n - 1) * step < length; ++start) {
        for (int64_t k = 0; k < n; ++k) gram[k] = row[start + k * step];
        if (const auto found = pool.find(gram); found != pool.end()) ++counts[found->second];
      }
    }
  }
  return counts;
}

Tokens row_of(const Tensor& x, int64_t row) {
  const int64_t length = x.shape().back();
  Tokens tokens;
  for (int64_t i = row * length; i < (row + 1) * length; ++i)
    tokens.push_back(x.type() == ElementType::string ? std::string(x.raw(i))
                                                     : fmt::format("{}", x.integer(i)));
  return tokens;
}

Shape output_shape(const Node& node, const Tensor& x, const Integers& indexes) {
  require(x.rank() == 1 || x.rank() == 2, "the input must be [C] or [N, C], not {}", to_text(x.shape()));
  require(!indexes.empty() && std::ranges::min(indexes) >= 0,
          "ngram_indexes must list coordinates of the output");
  if (std::set(indexes.begin(), indexes.end()).size() < indexes.size())
    node.mark_unfair("the text does not say what two n-grams with one coordinate give");
  check_element_count(std::ranges::max(indexes));
  Shape shape = x.shape();
  shape.back() = std::ranges::max(indexes) + 1;
  if (!checked_element_count(shape)) raise<NoExpectation>("the output is too large");
  return shape;
}

Outputs tf_idf_vectorizer(const Node& node, const Inputs& in) {
  const Tensor& x = in.exact(0);
  const std::string& mode = node.one_of("mode", {"TF", "IDF", "TFIDF"});
  const auto& indexes = node.attr<Integers>("ngram_indexes");
  const auto weights = node.attr_or("weights", std::vector<float>(indexes.size(), 1));
  require(weights.size() == indexes.size(), "there are {} weights for {} n-grams", weights.size(),
          indexes.size());
  const Pool pool = read_pool(node, pool_tokens(node, x.type()), std::ssize(indexes));
  const Scan scan = read_scan(node);
  Expected y(ElementType::float32, output_shape(node, x, indexes));
  const int64_t rows = x.rank() == 2 ? x.dim(0) : 1;
  const Real steps = std::min(scan.most_skipped, x.shape().back()) + 1.0L;
  check_work(x.size() * steps * scan.longest * scan.longest +
             static_cast<Real>(rows) * (indexes.size() + steps * scan.longest));

  const Arithmetic arithmetic = node.arithmetic(y.type());
  for (int64_t row = 0; row < rows; ++row) {
    const Integers counts = count_ngrams(row_of(x, row), pool, std::ssize(indexes), scan);
    for (size_t i = 0; i < counts.size(); ++i) {
      const Real weight = mode == "TF" ? 1 : weights[i];
      // A port may multiply by the weight, or add it once for each occurrence.
      Sum sum(arithmetic);
      for (int64_t k = 0; k < (mode == "IDF" ? std::min<int64_t>(counts[i], 1) : counts[i]); ++k)
        sum.add(Bounded::exactly(weight));
      y.set(row * y.shape().back() + indexes[i],
            std::isfinite(weight) ? sum.total() : Bounded::anything(sum.total().value));
    }
  }
  return {y};
}

const DefineOperator kTfIdfVectorizer({
    .name = "TfIdfVectorizer",
    .versions = {9},
    .evaluate = tf_idf_vectorizer,
    .shape_rule = {"TfIdfVectorizer gives max(ngram_indexes) + 1 floats for each row of its input."},
    .value_rule = {"TfIdfVectorizer counts the pool's i-th n-gram at every allowed skip, scales it by "
                   "weights[i] as the "
                   "mode says, and stores it at ngram_indexes[i]."},
});

}  // namespace
}  // namespace opcert
