#include "conformance/cli/arguments/command_line.h"

#include <algorithm>
#include <cstdio>

#include "conformance/cli/arguments/commands.h"
#include "conformance/runner/cores.h"
#include "opcert_version.h"
#include "reference/engine/onnx_library.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

// "help certify" means "certify --help".
void read_help_as_option(std::vector<std::string>& words) {
  if (words.empty() || words[0] != "help") return;
  words.erase(words.begin());
  words.emplace_back("--help");
}

void check_command_name(CLI::App& app, const std::string& word) {
  std::vector<std::string> names;
  for (const CLI::App* known : app.get_subcommands({})) names.push_back(known->get_name());
  if (!word.starts_with('-') && std::ranges::count(names, word) == 0)
    raise<InputError>("there is no command '{}'{}", word, suggestion(word, names));
}

// CLI11 reports a word that it does not know last, behind the errors that the word has caused.
void check_option_names(const CLI::App& command) {
  const std::vector<std::string> leftovers = command.remaining();
  const auto is_option = [](const std::string& word) { return word.starts_with('-') && word != "--"; };
  const auto unknown = std::ranges::find_if(leftovers, is_option);
  if (unknown == leftovers.end()) return;
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::string name = unknown->substr(0, unknown->find('='));
  const std::string hint = suggestion(name, names);
  raise<InputError>("{} has no option '{}'{}", command.get_name(), name,
                    hint.ends_with('?') ? hint : fmt::format(" (see opcert {} --help)", command.get_name()));
}

}  // namespace

CommandLine parse_command_line(std::vector<std::string> words) {
  CLI::App app("opcert: the conformance kit for ONNX operator ports", "opcert");
  app.set_version_flag("--version",
                       fmt::format("opcert {} (ONNX {})", OPCERT_VERSION, onnx_library_version()));
  app.require_subcommand(0, 1);
  // An example has to stay on one line, to be pasted.
  app.get_formatter()->enable_footer_formatting(false);
  CommandLine line{.options = {.jobs = usable_cores()}};
  describe_commands(app, line);
  read_help_as_option(words);
  if (!words.empty()) check_command_name(app, words[0]);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return {.status_without_command = app.exit(error)};
    if (app.get_subcommands().empty())
      raise<InputError>("a command comes first, as in: opcert certify --op Div (see opcert --help)");
    const CLI::App& command = *app.get_subcommands()[0];
    check_option_names(command);
    raise<InputError>("{} (see opcert {} --help)", error.what(), command.get_name());
  }
  if (line.command != nullptr) return line;
  std::fputs(app.help().c_str(), stderr);
  return {.status_without_command = kCouldNotRun};
}

}  // namespace opcert
