#include <algorithm>
#include <numeric>
#include <set>

#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

using Integers = std::vector<int64_t>;

// So few that n-grams recur. The last is never in the pool.
constexpr int64_t kTokens = 4;

// The special ones collide when a port narrows them or folds their case.
int64_t integer_token(const Draft& draft, int64_t token) {
  if (!draft.is(Theme::special)) return token;
  const int64_t far = draft.type() == ElementType::int64 ? (int64_t{1} << 53) : int64_t{1} << 24;
  return Integers{far, far + 1, -1, 1}[token];
}

std::string string_token(const Draft& draft, int64_t token) {
  return (draft.is(Theme::special) ? std::vector{"é", "a b", "A", "a"}
                                   : std::vector{"a", "b", "ab", "c"})[token];
}

// Writes the pool and ngram_counts. Returns the number of n-grams.
int64_t write_pool(Draft& draft, int64_t longest) {
  Integers tokens;
  Integers starts;
  int64_t count = 0;
  Random random = draft.random("pool");
  for (int64_t n = 1; n <= longest; ++n) {
    starts.push_back(std::ssize(tokens));
    std::set<Integers> seen;
    for (int64_t tries = draft.between("n-grams", n == longest ? 1 : 0, 5); tries > 0; --tries) {
      Integers gram(n);
      for (int64_t& token : gram) token = random.between(0, kTokens - 2);
      if (seen.insert(gram).second) tokens.insert(tokens.end(), gram.begin(), gram.end());
    }
    count += std::ssize(seen);
  }
  draft.attribute("ngram_counts", starts);
  std::vector<std::string> strings;
  for (int64_t& token : tokens) {
    strings.push_back(string_token(draft, token));
    token = integer_token(draft, token);
  }
  draft.type() == ElementType::string ? draft.attribute("pool_strings", strings)
                                      : draft.attribute("pool_int64s", tokens);
  return count;
}

Tensor sentences(Draft& draft) {
  Shape shape{draft.between("length", 1, 24)};
  if (draft.one_in("batched", 2)) shape.insert(shape.begin(), draft.between("batch", 1, 3));
  if (draft.is(Theme::empty)) shape[draft.between("empty axis", 0, std::ssize(shape) - 1)] = 0;
  Tensor x(draft.type(), shape);
  Random random = draft.random("tokens");
  for (int64_t i = 0; i < x.size(); ++i) {
    const int64_t token = random.below(8) == 0 ? kTokens - 1 : random.between(0, kTokens - 2);
    draft.type() == ElementType::string ? x.set_raw(i, string_token(draft, token))
                                        : x.set_integer(i, integer_token(draft, token));
  }
  return x;
}

void tf_idf_vectorizer(Draft& draft) {
  const int64_t pooled = draft.between("longest in pool", 1, 3);
  const int64_t count = write_pool(draft, pooled);
  const int64_t longest = pooled > 1 && draft.one_in("unused n-grams", 4) ? pooled - 1 : pooled;
  draft.attribute("max_gram_length", longest);
  draft.attribute("min_gram_length", draft.between("min_gram_length", 1, longest));
  draft.attribute("max_skip_count", draft.pick<int64_t>("max_skip_count", {0, 1, 2, 30}));
  draft.attribute("mode", draft.pick<std::string>("mode", {"TF", "IDF", "TFIDF"}));

  Integers indexes(count);
  std::iota(indexes.begin(), indexes.end(), 0);
  if (draft.one_in("shuffled", 2))
    indexes = permutation(draft, count + draft.between("unused coordinates", 0, 2));
  indexes.resize(count);
  draft.attribute("ngram_indexes", indexes);
  if (!draft.one_in("no weights", 3)) {
    const std::vector<Real> weights =
        uniform(draft, "weights", ElementType::float32, {count}, 0.25, 4).reals();
    draft.attribute("weights", std::vector<float>(weights.begin(), weights.end()));
  }
  draft.input(sentences(draft));
}

const DefineGenerator kTfIdfVectorizer({
    .name = "TfIdfVectorizer",
    .themes = {Theme::empty, Theme::special},
    .weight = 4,
    .generate = tf_idf_vectorizer,
});

}  // namespace
}  // namespace opcert
