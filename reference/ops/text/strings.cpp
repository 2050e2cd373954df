#include <re2/re2.h>
#include <utf8proc.h>

#include <array>

#include "reference/ops/common/elementwise.h"

// StringConcat, StringSplit, StringNormalizer and RegexFullMatch.
namespace opcert {
namespace {

constexpr Dispute kEmptyHasNoParts{"an empty string has no substrings, even with a delimiter"};
constexpr Dispute kSuffixKeepsWhitespace{"the suffix that maxsplit leaves keeps its trailing whitespace"};

constexpr std::string_view kWhitespace = " \t\n\v\f\r";
// For the limit on elements, so many bytes of text count as one.
constexpr int64_t kBytesPerElement = 32;

using CodePoints = std::vector<utf8proc_int32_t>;

// Nothing if the text is not UTF-8.
std::optional<CodePoints> decoded(std::string_view text) {
  CodePoints points;
  while (!text.empty()) {
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         std::ssize(text), &points.emplace_back());
    if (length < 0) return std::nullopt;
    text.remove_prefix(length);
  }
  return points;
}

Outputs string_concat(const Node&, const Inputs& in) {
  const Tensor& x = in.exact(0);
  const Tensor& y = in.exact(1);
  int64_t bytes = 0;
  return {
      broadcast(in.tensor(0), in.tensor(1), x.type(), [&](Expected& z, int64_t offset, int64_t i, int64_t j) {
        bytes += std::ssize(x.raw(i)) + std::ssize(y.raw(j));
        check_element_count(bytes / kBytesPerElement);
        z.set_raw(offset, std::string(x.raw(i)).append(y.raw(j)));
      })};
}

using Parts = std::vector<std::string_view>;

Parts split_at_delimiter(const Node& node, std::string_view text, std::string_view delimiter, int64_t most) {
  if (text.empty() && node.takes(kEmptyHasNoParts)) return {};
  check_work(static_cast<Real>(text.size()) * delimiter.size());
  Parts parts;
  while (std::ssize(parts) < most) {
    const size_t end = text.find(delimiter);
    if (end == std::string_view::npos) break;
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + delimiter.size());
  }
  parts.push_back(text);
  return parts;
}

// Whitespace to Unicode or to Python, but not to C.
bool is_doubtful_space(utf8proc_int32_t point) {
  const auto category = utf8proc_category(point);
  const bool separates = category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
                         category == UTF8PROC_CATEGORY_ZP;
  return (separates && point != ' ') || (0x1C <= point && point <= 0x1F) || point == 0x85;
}

Parts split_at_whitespace(const Node& node, std::string_view text, int64_t most) {
  if (std::ranges::any_of(decoded(text).value_or(CodePoints{}), is_doubtful_space))
    node.mark_unfair("the text does not say whether whitespace goes beyond that of ASCII");
  Parts parts;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
    if (text.empty()) return parts;
    if (std::ssize(parts) == most) break;
    parts.push_back(text.substr(0, text.find_first_of(kWhitespace)));
    text.remove_prefix(parts.back().size());
  }
  const std::string_view suffix = text.substr(0, text.find_last_not_of(kWhitespace) + 1);
  parts.push_back(suffix != text && node.takes(kSuffixKeepsWhitespace) ? text : suffix);
  return parts;
}

Outputs string_split(const Node& node, const Inputs& in) {
  const Tensor& x = in.exact(0);
  const auto delimiter = node.attr_or<std::string>("delimiter", "");
  int64_t most = node.attr_or<int64_t>("maxsplit", INT64_MAX);
  if (most < 0) {
    node.mark_unfair("the text gives a negative maxsplit no meaning");
    most = INT64_MAX;
  }
  std::vector<Parts> rows;
  Expected counts(ElementType::int64, x.shape());
  int64_t width = 0;
  for (int64_t i = 0; i < x.size(); ++i) {
    rows.push_back(delimiter.empty() ? split_at_whitespace(node, x.raw(i), most)
                                     : split_at_delimiter(node, x.raw(i), delimiter, most));
    counts.set_integer(i, std::ssize(rows[i]));
    width = std::max(width, std::ssize(rows[i]));
  }
  Shape shape = x.shape();
  shape.push_back(width);
  Expected y(x.type(), shape);
  for (int64_t i = 0; i < x.size(); ++i) {
    for (int64_t j = 0; j < std::ssize(rows[i]); ++j) y.set_raw(i * width + j, rows[i][j]);
  }
  return {y, counts};
}

// Whether libraries agree on its other case. They do not for ß, for İ, or for Σ at the end of a word.
bool has_simple_case(utf8proc_int32_t point) {
  constexpr utf8proc_int32_t kCapitalSigma = 0x3A3;
  std::array<utf8proc_int32_t, 4> folded{};
  const auto length =
      utf8proc_decompose_char(point, folded.data(), folded.size(), UTF8PROC_CASEFOLD, nullptr);
  return length == 1 && folded[0] == utf8proc_tolower(point) && point != kCapitalSigma;
}

std::string recased(const Node& node, std::string_view text, utf8proc_int32_t (*change)(utf8proc_int32_t)) {
  const auto points = decoded(text);
  require(points.has_value(), "a string is not valid UTF-8");
  std::string result;
  for (const utf8proc_int32_t point : *points) {
    if (!has_simple_case(point)) node.mark_unfair("a letter's other case depends on the library");
    std::array<utf8proc_uint8_t, 4> bytes{};
    result.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(change(point), bytes.data()));
  }
  return result;
}

void check_locale(const Node& node) {
  if (!node.has("locale")) return;
  node.allow_refusal("the names of locales depend on the environment");
  const auto& locale = node.attr<std::string>("locale");
  if (locale != "en_US" && locale != "en_US.UTF-8")
    node.mark_unfair("the reference knows only the locale en_US");
}

Outputs string_normalizer(const Node& node, const Inputs& in) {
  const Tensor& x = in.exact(0);
  require(x.rank() == 1 || (x.rank() == 2 && x.dim(0) == 1), "the input must be [C] or [1, C], not {}",
          to_text(x.shape()));
  if (x.size() == 0)
    node.mark_unfair("the text does not say whether an empty input counts as wholly dropped");
  check_locale(node);
  const std::string& action = node.one_of("case_change_action", {"LOWER", "UPPER", "NONE"});
  const bool case_sensitive = node.flag("is_case_sensitive");
  const auto key_of = [&](std::string_view word) {
    return case_sensitive ? std::string(word) : recased(node, word, utf8proc_tolower);
  };
  std::set<std::string> stopwords;
  for (const std::string& word : node.attr_or<std::vector<std::string>>("stopwords", {}))
    stopwords.insert(key_of(word));

  std::vector<std::string> kept;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (!stopwords.empty() && stopwords.contains(key_of(x.raw(i)))) continue;
    kept.push_back(action == "NONE"
                       ? std::string(x.raw(i))
                       : recased(node, x.raw(i), action == "LOWER" ? utf8proc_tolower : utf8proc_toupper));
  }
  if (kept.empty()) kept.emplace_back();
  Shape shape = x.shape();
  shape.back() = std::ssize(kept);
  Expected y(x.type(), shape);
  for (int64_t i = 0; i < y.size(); ++i) y.set_raw(i, kept[i]);
  return {y};
}

Outputs regex_full_match(const Node& node, const Inputs& in) {
  const Tensor& x = in.exact(0);
  if (!node.has("pattern")) node.mark_unfair("'pattern' is optional, but has no default");
  const RE2 pattern(node.attr_or<std::string>("pattern", ""), RE2::Quiet);
  if (pattern.error_code() == RE2::ErrorPatternTooLarge) raise<NoExpectation>("the pattern is too large");
  require(pattern.ok(), "the pattern is not valid RE2: {}", pattern.error());
  Expected y(ElementType::boolean, x.shape());
  for (int64_t i = 0; i < y.size(); ++i) {
    check_work(static_cast<Real>(x.raw(i).size()) * pattern.ProgramSize() * y.size());
    y.set_integer(i, RE2::FullMatch(x.raw(i), pattern) ? 1 : 0);
  }
  return {y};
}

const DefineOperators kStrings({
    {.name = "StringConcat",
     .versions = {20},
     .evaluate = string_concat,
     .shape_rule = {"StringConcat gives strings in the shape to which both operands broadcast."},
     .value_rule =
         {"StringConcat appends each string of Y to that of X, byte for byte, after broadcasting."}},
    {.name = "StringSplit",
     .versions = {20},
     .evaluate = string_split,
     .shape_rule = {"StringSplit adds an axis as long as the most substrings of any element; the counts have "
                    "the input's shape."},
     .value_rule = {"StringSplit cuts at each delimiter, or else at each run of whitespace, at most maxsplit "
                    "times from the left."}},
    {.name = "StringNormalizer",
     .versions = {10},
     .evaluate = string_normalizer,
     .shape_rule = {"StringNormalizer drops exactly the elements that are stop words, and gives one empty "
                    "string if none is left."},
     .value_rule = {"StringNormalizer changes only the case of the elements that are not stop words."}},
    {.name = "RegexFullMatch",
     .versions = {20},
     .evaluate = regex_full_match,
     .shape_rule = {"RegexFullMatch gives bools in the shape of its input."},
     .value_rule =
         {"RegexFullMatch is true where the whole string matches the pattern, read as RE2 syntax."}},
});

}  // namespace
}  // namespace opcert
