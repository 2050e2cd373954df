#include "conformance/mutants/ports/mutant.h"

// The string operators and TfIdfVectorizer.
namespace opcert::mutants {
namespace {

using Integers = std::vector<int64_t>;

void map_strings(Tensor& tensor, const std::function<std::string(std::string)>& function) {
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_raw(i, function(std::string(tensor.raw(i))));
}

Run rewriting_pattern(const std::string& before, const std::string& after) {
  return misreading([=](Call& call) {
    node_of(call).set("pattern", before + attribute<std::string>(call, "pattern", "") + after);
  });
}

void split_at_first_byte(Call& call) {
  node_of(call).set("delimiter", attribute<std::string>(call, "delimiter", "").substr(0, 1));
}

void leave_cyrillic_unchanged(Call& call, Value& output) {
  node_of(call).erase("case_change_action");
  const Tensor unchanged = nominal_outputs(call.model, call.inputs)[0].tensor;
  for (int64_t i = 0; i < unchanged.size(); ++i) {
    if (unchanged.raw(i).starts_with("\xD0")) output.tensor.set_raw(i, unchanged.raw(i));
  }
}

void index_weights_by_output(Call& call) {
  const auto weights = attribute<std::vector<float>>(call, "weights", {});
  if (weights.empty()) return;
  std::vector<float> misread;
  for (const int64_t index : attribute<Integers>(call, "ngram_indexes", {}))
    misread.push_back(weights[index % weights.size()]);
  node_of(call).set("weights", misread);
}

// Counts across the ends of rows, and credits the first row with all.
void join_rows(Call& call, Value& output) {
  Tensor& x = operand(call, 0);
  if (x.size() == 0) return;
  x = x.reshaped({x.size()});
  const Tensor joined = nominal_outputs(call.model, call.inputs)[0].tensor;
  for (int64_t i = 0; i < joined.size(); ++i) output.tensor.set_raw(i, joined.raw(i));
}

const DefineMutants<Kind::wrong> kWrong({
    {"stringconcat-stops-at-a-zero-byte", "StringConcat", misreading([](Call& call) {
       map_strings(operand(call, 0), [](const std::string& text) { return text.substr(0, text.find('\0')); });
     }),
     "string", "20"},
    {"stringsplit-takes-one-byte-of-the-delimiter", "StringSplit", misreading(split_at_first_byte), "string",
     "20"},
    {"stringsplit-takes-maxsplit-0-for-no-limit", "StringSplit",
     mistaking("maxsplit", int64_t{0}, int64_t{1000}), "string", "20"},
    {"stringnormalizer-changes-only-latin-letters", "StringNormalizer", altering(leave_cyrillic_unchanged),
     "", "10"},
    {"stringnormalizer-is-case-sensitive-by-default", "StringNormalizer",
     defaulting("is_case_sensitive", int64_t{1}), "", "10"},
    {"regexfullmatch-allows-a-final-newline", "RegexFullMatch", rewriting_pattern("(?:", ")\n?"), "string",
     "20"},
    {"regexfullmatch-lets-dots-match-newlines", "RegexFullMatch", rewriting_pattern("(?s)", ""), "string",
     "20"},
    {"tfidfvectorizer-indexes-weights-by-output", "TfIdfVectorizer", misreading(index_weights_by_output),
     "int64", "9"},
    {"tfidfvectorizer-joins-rows", "TfIdfVectorizer", altering(join_rows), "string", "9"},
});

}  // namespace
}  // namespace opcert::mutants
