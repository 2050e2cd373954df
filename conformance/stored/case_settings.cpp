#include "conformance/stored/case_settings.h"

#include <charconv>
#include <cmath>
#include <sstream>

#include "conformance/settings/json_field.h"
#include "reference/values/files.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReproducerFormat = "opcert reproducer";
constexpr int kReproducerVersion = 1;

void read_config_txt(const fs::path& path, Tolerances& tolerances) {
  std::string text = read_file(path, kMaxSettingsBytes);
  if (text.find('\0') != std::string::npos)
    raise<InputError>("{}: it is UTF-16 or binary; save it as UTF-8", path.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const std::string_view content = trimmed(std::string_view(line).substr(0, line.find('#')));
    if (content.empty()) continue;
    const size_t colon = content.find(':');
    if (colon == std::string_view::npos)
      raise<InputError>("{}, line {}: expected 'key:value'", path.string(), number);
    const std::string_view key = trimmed(content.substr(0, colon));
    const std::string_view value = trimmed(content.substr(colon + 1));
    // It switches on a rounding step that only weakens the comparison.
    if (key == "post_processing") continue;
    if (key != "per_sample_tolerance" && key != "relative_per_sample_tolerance") {
      raise<InputError>(
          "{}, line {}: unknown key '{}'{}", path.string(), number, key,
          suggestion(key, {"per_sample_tolerance", "relative_per_sample_tolerance", "post_processing"}));
    }
    double tolerance = -1;
    const auto [end, error] = std::from_chars(value.begin(), value.end(), tolerance);
    if (error != std::errc() || end != value.end() || !std::isfinite(tolerance) || tolerance < 0) {
      raise<InputError>("{}, line {}: '{}' is not a tolerance such as 1e-3", path.string(), number, value);
    }
    (key == "per_sample_tolerance" ? tolerances.atol : tolerances.rtol) = tolerance;
  }
}

}  // namespace

Tolerances read_tolerances(const fs::path& folder) {
  Tolerances tolerances;
  if (fs::exists(folder / "data.json")) {
    const JsonField root = JsonField::read(folder / "data.json");
    if (const auto rtol = root.find("rtol")) tolerances.rtol = rtol->non_negative_number();
    if (const auto atol = root.find("atol")) tolerances.atol = atol->non_negative_number();
  }
  if (fs::exists(folder / "config.txt")) read_config_txt(folder / "config.txt", tolerances);
  return tolerances;
}

std::optional<ReproducerNote> read_reproducer_note(const fs::path& folder) {
  const fs::path path = folder / kReproducerNoteFile;
  // Somebody else's file may have the same name.
  if (!fs::exists(path) || read_file(path, kMaxSettingsBytes).find(kReproducerFormat) == std::string::npos) {
    return std::nullopt;
  }
  const JsonField root = JsonField::read(path);
  root.check_format_version(kReproducerVersion);
  ReproducerNote note{root.at("shrunk_from").text()};
  if (const auto defect = root.find("defect"))
    note.defect = {defect->at("kind").text(), defect->at("detail").text()};
  return note;
}

void write_reproducer_note(const fs::path& folder, const ReproducerNote& note) {
  nlohmann::ordered_json root{{"format", kReproducerFormat},
                              {"format_version", kReproducerVersion},
                              {"shrunk_from", note.shrunk_from}};
  if (note.defect) root["defect"] = {{"kind", note.defect->kind}, {"detail", note.defect->detail}};
  write_file(folder / kReproducerNoteFile, root.dump(2) + "\n");
}

}  // namespace opcert
