#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "conformance/cases/common/reduction_operands.h"

namespace opcert::linear_algebra {
namespace {

// A '.' stands for the ellipsis.
struct Subscripts {
  std::vector<std::string> terms;
  std::optional<std::string> output;

  std::string joined() const { return fmt::format("{}", fmt::join(terms, "")); }
};

// Those that models use, and that ports hand to a matrix product.
Subscripts known_subscripts(Draft& draft) {
  return draft.pick<Subscripts>("equation", {{{"ij", "jk"}, "ik"},
                                             {{"bij", "bjk"}, "bik"},
                                             {{"bhqd", "bhkd"}, "bhqk"},
                                             {{"bkhd", "bhqk"}, "bqhd"},
                                             {{".ij", ".jk"}, ".ik"},
                                             {{"abc", "cde"}, "abde"},
                                             {{"ji", "kj"}, "ki"},
                                             {{"i", "j"}, "ij"},
                                             {{"ij", "j"}, {}},
                                             {{"ijk"}, "kj"},
                                             {{".ii"}, ".i"},
                                             {{"bi", "oij", "bj"}, "bo"}});
}

Subscripts any_subscripts(Draft& draft) {
  // Not in alphabetical order, which an implicit output has to restore.
  constexpr std::string_view kLetters = "kbza";
  Subscripts subscripts{std::vector<std::string>(draft.pick("operands", {2, 1, 2, 3}))};
  const bool has_ellipsis = draft.one_in("ellipsis", 3);
  for (std::string& term : subscripts.terms) {
    const std::vector<int64_t> order = permutation(draft, std::ssize(kLetters));
    const int64_t rank = draft.one_in("scalar", 12) ? 0 : draft.between("letters", 1, 3);
    for (int64_t axis = 0; axis < rank; ++axis) term += kLetters[order[axis]];
    if (rank > 1 && draft.one_in("diagonal", 6)) term.back() = term.front();
    if (has_ellipsis && !draft.one_in("term without ellipsis", 4))
      term.insert(draft.between("ellipsis at", 0, rank), ".");
  }
  if (draft.one_in("implicit", 3)) return subscripts;
  const std::string all = subscripts.joined();
  std::string output;
  for (const int64_t i : permutation(draft, std::ssize(kLetters))) {
    if (all.find(kLetters[i]) != std::string::npos && !draft.one_in("summed", 3)) output += kLetters[i];
  }
  if (all.find('.') != std::string::npos)
    output.insert(draft.between("output's ellipsis at", 0, std::ssize(output)), ".");
  subscripts.output = output;
  return subscripts;
}

std::map<char, int64_t> letter_lengths(Draft& draft, const std::string& all) {
  std::map<char, int64_t> lengths;
  for (const char letter : all) {
    if (letter != '.') lengths[letter] = 0;
  }
  for (auto& [letter, length] : lengths) length = draft.between("dim", 1, lengths.size() > 3 ? 3 : 4);
  if (lengths.empty()) return lengths;
  const auto chosen = std::next(lengths.begin(), draft.between("special letter", 0, std::ssize(lengths) - 1));
  if (draft.is(Theme::empty)) chosen->second = 0;
  // About 100,000 products, however many letters share them.
  for (auto& [letter, length] : lengths) {
    if (draft.is(Theme::large)) length += std::array{128, 256, 44, 15, 7}.at(lengths.size() - 1);
  }
  if (draft.is(Theme::tails) && std::ranges::count(all, chosen->first) < 3) {
    for (auto& [letter, length] : lengths) length = std::min<int64_t>(length, 2);
    chosen->second = draft.pick("tail", {9, 17, 33, 15});
  }
  return lengths;
}

std::string equation_of(Draft& draft, const Subscripts& subscripts) {
  const bool spaced = draft.one_in("spaces", 4);
  std::string text = fmt::format("{}", fmt::join(subscripts.terms, spaced ? ", " : ","));
  if (subscripts.output) text += (spaced ? " -> " : "->") + *subscripts.output;
  std::string equation;
  for (const char letter : text) equation.append(letter == '.' ? 3 : 1, letter);
  return equation;
}

void einsum(Draft& draft) {
  const Subscripts subscripts =
      draft.is(Theme::typical) || draft.is(Theme::large) || draft.one_in("known equation", 4)
          ? known_subscripts(draft)
          : any_subscripts(draft);
  const std::string all = subscripts.joined();
  const std::map<char, int64_t> lengths = letter_lengths(draft, all);
  reduction::Terms terms{1, std::ssize(subscripts.terms)};
  for (const auto& [letter, length] : lengths) {
    if (subscripts.output ? subscripts.output->find(letter) == std::string::npos
                          : std::ranges::count(all, letter) > 1)
      terms.count *= length;
  }
  Shape ellipsis(draft.pick("ellipsis rank", {1, 2, 0}));
  for (int64_t& dim : ellipsis) dim = draft.between("ellipsis dim", 2, ellipsis.size() > 1 ? 2 : 3);
  for (const std::string& term : subscripts.terms) {
    Shape shape;
    for (const char letter : term) {
      if (letter != '.') {
        shape.push_back(lengths.at(letter));
        continue;
      }
      for (const int64_t dim : ellipsis) shape.push_back(draft.one_in("stretched axis", 4) ? 1 : dim);
    }
    draft.input(reduction::addends(draft, "operand", shape, terms));
  }
  const std::string equation = equation_of(draft, subscripts);
  draft.attribute("equation", equation);
  for (const char* ending : {"y", ",i", "->->"}) draft.suggest_wrong_value("equation", equation + ending);
}

const DefineGenerator kEinsum({
    .name = "Einsum",
    .themes = kFullThemes,
    .weight = 6,
    .generate = einsum,
});

}  // namespace
}  // namespace opcert::linear_algebra
