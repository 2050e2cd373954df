#include <ranges>

#include "conformance/report/conclusion.h"
#include "conformance/report/formats.h"
#include "conformance/report/terminal.h"
#include "page_parts.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

std::string printable_lines(std::string_view text) {
  std::string result;
  for (const auto line : std::views::split(text, '\n'))
    result += printable({line.begin(), line.end()}) + '\n';
  if (!result.empty()) result.pop_back();
  return result;
}

// A browser would drop control characters, or act on them.
void spell_out_strings(Json& json) {
  if (json.is_string()) {
    auto& text = json.get_ref<std::string&>();
    if (std::ranges::any_of(text, [](char letter) { return letter < ' ' || letter > '~'; }))
      text = printable_lines(text);
  } else if (json.is_structured()) {
    for (Json& item : json) spell_out_strings(item);
  }
}

// No "<" is left, so nothing in it can end the script element that holds it.
std::string embedded_json(Json json) {
  spell_out_strings(json);
  std::string text;
  for (const char letter : json_text(json)) letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

}  // namespace

std::string markup_text(std::string_view text) {
  std::string result;
  for (const char letter : printable_lines(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    is_markup ? result += fmt::format("&#{};", int{letter}) : result += letter;
  }
  return result;
}

std::string report_html(const Summary& summary, const Json& report) {
  const RunHeader& header = summary.header();
  return fmt::format(
      fmt::runtime(kPageFrame), fmt::arg("style", kPageStyle), fmt::arg("script", kPageScript),
      fmt::arg("title", markup_text(header.port_name + " " + header.port_version)),
      fmt::arg("plain", markup_text(fmt::format("{}\n\n{}{}", verdict_text(summary), header_text(header),
                                                summary_text(summary, "")))),
      fmt::arg("report", embedded_json(report)));
}

}  // namespace opcert
