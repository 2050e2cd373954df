#include <algorithm>

#include "conformance/cases/common/broadcasting.h"

// StringConcat, StringSplit, StringNormalizer and RegexFullMatch.
namespace opcert {
namespace {

using Words = std::vector<std::string>;

const std::string& any_of(const Words& words, Random& random) { return words[random.below(words.size())]; }

// Each element is `fewest` to `most` of the pieces in a row.
Tensor strings_from(Draft& draft, const Shape& shape, const Words& pieces, int64_t fewest, int64_t most) {
  Tensor strings(ElementType::string, shape);
  Random random = draft.random("strings");
  for (int64_t i = 0; i < strings.size(); ++i) {
    std::string text;
    for (int64_t count = random.between(fewest, most); count > 0; --count) text += any_of(pieces, random);
    strings.set_raw(i, text);
  }
  return strings;
}

void string_concat(Draft& draft) {
  const auto [x_shape, y_shape] = broadcast_pair(draft);
  draft.input(draft.distinct(x_shape));
  draft.input(draft.distinct(y_shape));
}

void string_split(Draft& draft) {
  std::string delimiter;
  if (!draft.one_in("no delimiter", 3)) {
    // Some overlap themselves, or would mean more to a regular expression or as a set of characters.
    delimiter = draft.pick<std::string>("delimiter", {",", " ", "", "--", "ab", ".", "aba", "·"});
    draft.attribute("delimiter", delimiter);
  }
  if (draft.one_in("maxsplit", 2))
    draft.attribute("maxsplit",
                    draft.pick<int64_t>("most splits", {1, 2, 0, 3, 100, (int64_t{1} << 32) + 1}));
  const std::string separator = delimiter.empty() ? " " : delimiter;
  Words pieces{separator, separator, separator, "a", "b", "word", "-", " "};
  if (draft.is(Theme::special)) pieces.insert(pieces.end(), {"\t", "\n", "\r\n", "Grüße", "日本", "à"});
  const Shape shape = draft.shape(0, 3);
  draft.input(strings_from(draft, shape, pieces, draft.is(Theme::special) ? 0 : 1, 8));
  draft.output();
  draft.leave_output_lengths_open();
}

void string_normalizer(Draft& draft) {
  Words words{"monday", "Monday", "MONDAY", "mon", "Tuesday", "the", "The", "x1_Y"};
  if (draft.is(Theme::special))
    words.insert(words.end(), {"", "the end", " the", "École", "école", "ÜBER", "Привет", "привет", "日本"});
  draft.optional_attribute<std::string>("case_change_action", {"LOWER", "UPPER", "NONE"});
  draft.optional_flag("is_case_sensitive");
  if (draft.one_in("locale", 4))
    draft.attribute("locale", draft.pick<std::string>("locale name", {"en_US.UTF-8", "en_US"}));
  Words stopwords(draft.between("stop words", 0, 4));
  Random random = draft.random("stop words");
  for (std::string& word : stopwords) word = any_of(words, random);
  std::ranges::sort(stopwords);
  stopwords.erase(std::ranges::unique(stopwords).begin(), stopwords.end());
  if (!stopwords.empty()) draft.attribute("stopwords", stopwords);
  Shape shape{draft.between("length", 1, 12)};
  if (draft.one_in("rank 2", 2)) shape.insert(shape.begin(), 1);
  draft.input(strings_from(draft, shape,
                           !stopwords.empty() && draft.one_in("all dropped", 6) ? stopwords : words, 1, 1));
}

// A piece of a pattern, and texts that it matches or nearly matches.
struct Fragment {
  std::string pattern;
  Words texts;
};

const std::vector<Fragment>& common_fragments() {
  static const std::vector<Fragment> fragments{
      {"a", {"a", "a", "A"}},
      {"[a-c]+", {"abc", "b", "cd"}},
      {"\\d{2,3}", {"12", "345", "6789", "1"}},
      {"(x|xy)", {"x", "xy", "y"}},
      {"b*?", {"", "bbb", "b"}},
      {"\\w+@\\w+\\.com", {"me@here.com", "a_1@b.com", "me@here,com"}},
      {"[^0-9]?", {"", "z", "7"}},
      {"(?:ab)*", {"abab", "", "aba"}},
      {".", {"q", "-", "\n"}},
      {"\\s", {" ", "\t", "s"}},
  };
  return fragments;
}

// Where RE2 differs from engines that work on bytes, and from those of Perl, Python or C++.
const std::vector<Fragment>& own_fragments() {
  static const std::vector<Fragment> fragments{
      {".", {"é", "日", "ab"}},
      {"\\d", {"7", "٣"}},
      {"\\w+", {"word", "é"}},
      {"\\s", {" ", "\v", "\u00A0"}},
      {"[[:alpha:]]+", {"abc", "a]", "1"}},
      {"\\p{Greek}\\pL", {"αb", "βé", "ab"}},
      {"(?i:é)k", {"Ék", "ék", "éK"}},
      {"(?s:.)", {"\n", "z"}},
      {"\\Q.*\\E", {".*", "ab"}},
      {"(?P<name>\\x{65E5})", {"日", "本"}},
  };
  return fragments;
}

void regex_full_match(Draft& draft) {
  std::vector<Fragment> parts(draft.between("fragments", 1, 3));
  std::string pattern;
  for (Fragment& part : parts) {
    part = draft.pick(
        "fragment", draft.is(Theme::special) && &part == parts.data() ? own_fragments() : common_fragments());
    pattern += part.pattern;
  }
  // Wrapping an alternation in anchors without a group is a common way to get a full match wrong.
  const auto [before, after] =
      draft.pick<std::pair<std::string, std::string>>("frame", {{"", ""}, {"", ""}, {"^", "$"}, {"z|", ""}});
  draft.attribute("pattern", before + pattern + after);
  draft.suggest_wrong_value("pattern", pattern + "(");
  draft.suggest_wrong_value("pattern", pattern + "(?=a)");

  Tensor x(ElementType::string, draft.shape(0, 3));
  Random random = draft.random("strings");
  const Words margins{"", "", "", "", "", "", "", "", "z", "\n"};
  for (int64_t i = 0; i < x.size(); ++i) {
    std::string text = any_of(margins, random);
    for (const Fragment& part : parts) text += any_of(part.texts, random);
    x.set_raw(i, text + any_of(margins, random));
  }
  draft.input(x);
}

const DefineGenerators kStrings({
    {.name = "StringConcat",
     .themes = {Theme::empty, Theme::special},
     .weight = 2,
     .generate = string_concat},
    {.name = "StringSplit", .themes = {Theme::empty, Theme::special}, .weight = 6, .generate = string_split},
    {.name = "StringNormalizer", .themes = {Theme::special}, .weight = 6, .generate = string_normalizer},
    {.name = "RegexFullMatch",
     .themes = {Theme::empty, Theme::special},
     .weight = 6,
     .generate = regex_full_match,
     .impossible = {"pattern omitted"}},
});

}  // namespace
}  // namespace opcert
