#include <algorithm>

#include "conformance/cases/single_node.h"
#include "conformance/cli/session.h"
#include "conformance/cli/stored_standard.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

// A case that cannot be read stays selected, since nothing says that it should not be.
bool is_selected(const fs::path& folder, const Selection& selection) {
  if (selection.ops.empty() && selection.opsets.empty() && selection.has_all_types()) return true;
  try {
    const Model model = load_case_model(folder);
    return std::ranges::all_of(model.nodes, [&](const GraphNode& node) {
      return selection.has_op(node.domain, node.op_type) && selection.has_opset(model.opset(node.domain)) &&
             selection.has_type(schema_in_force(node.domain, node.op_type, model.opset(node.domain)),
                                cell_type_of(node, model).value_or(CellType{model.outputs[0].type.element}));
    });
  } catch (const InputError&) {
    return true;
  }
}

void keep_named(std::vector<fs::path>& folders, const std::vector<std::string>& names) {
  const auto is_named = [](const fs::path& folder, const std::string& name) {
    const fs::path own = fs::absolute(folder / "").lexically_normal().parent_path().filename();
    return own == name || own == "test_" + name;
  };
  for (const std::string& name : names) {
    if (std::ranges::any_of(folders, [&](const fs::path& folder) { return is_named(folder, name); }))
      continue;
    std::vector<std::string> known(folders.size());
    std::ranges::transform(folders, known.begin(),
                           [](const fs::path& folder) { return folder.filename().string(); });
    raise<InputError>("there is no case named '{}'{}", name, suggestion(name, known));
  }
  if (names.empty()) return;
  std::erase_if(folders, [&](const fs::path& folder) {
    return std::ranges::none_of(names, [&](const std::string& name) { return is_named(folder, name); });
  });
}

void require_a_readable_case(const std::vector<fs::path>& folders) {
  std::string first_cause;
  for (const fs::path& folder : folders) {
    try {
      load_stored_case(folder, {});
      return;
    } catch (const std::runtime_error& error) {
      if (first_cause.empty()) first_cause = error.what();
    }
  }
  if (folders.size() == 1) throw InputError(first_cause);
  raise<InputError>("none of the {} cases can be read; the first: {}", folders.size(), first_cause);
}

// The failures of an earlier run may be just what is being run.
bool lies_within(const std::vector<fs::path>& folders, const fs::path& out) {
  const fs::path root = fs::weakly_canonical(fs::absolute(out));
  return std::ranges::any_of(
      folders, [&](const fs::path& folder) { return *fs::relative(folder, root).begin() != ".."; });
}

void describe_model(const Model& model, CaseRecord& record) {
  if (model.nodes.size() != 1) {
    record.op = "(graph)";
    record.opset = model.opset(kOnnxDomain);
    return;
  }
  const GraphNode& node = model.nodes[0];
  record.domain = node.domain;
  record.op = node.op_type;
  record.opset = model.opset(node.domain);
  if (const auto type = cell_type_of(node, model)) record.type = type->name();
}

int severity(Verdict verdict) { return is_failure(verdict) ? 2 : verdict == Verdict::pass ? 0 : 1; }

CaseRecord run_folder(const fs::path& folder, PortClient& port, const Standard& standard,
                      const Options& options) {
  CaseRecord record{.id = folder.string(), .domain = std::string(kOnnxDomain), .op = "(unreadable)"};
  StoredCase stored;
  try {
    stored = load_stored_case(folder, standard.profile);
  } catch (const std::runtime_error& error) {
    record.outcome = {
        .verdict = Verdict::error, .cause = folder.string(), .message = printable(error.what())};
    return record;
  }
  describe_model(stored.data_sets[0].test.model, record);
  WorstError worst;
  for (int repeat = 0; repeat < options.repeats; ++repeat) {
    for (const auto& [name, test] : stored.data_sets) {
      if (is_failure(record.outcome.verdict)) break;
      Outcome outcome = judge_data_set(stored, test, port.execute(test), standard, options);
      worst.include(outcome.worst);
      if (stored.data_sets.size() > 1 && !outcome.message.empty())
        outcome.message = name + ": " + outcome.message;
      if (severity(outcome.verdict) >= severity(record.outcome.verdict)) record.outcome = std::move(outcome);
    }
  }
  record.outcome.worst = worst;
  return record;
}

}  // namespace

int run_command(const Options& options) {
  const Selection selection = selection_of(options);
  const Shard shard(options.shard);
  std::vector<fs::path> all = find_case_folders(options.folders);
  keep_named(all, options.names);
  std::erase_if(all, [&](const fs::path& folder) { return !is_selected(folder, selection); });
  std::vector<fs::path> own(shard.size_within(all.size()));
  for (size_t i = 0; i < own.size(); ++i) own[i] = all[shard[i]];
  if (own.empty()) raise<InputError>("nothing is selected: no stored case fits the selection");
  require_a_readable_case(own);

  Session session(options, "run", std::min(options.jobs, own.size()));
  if (options.accuracy != "cann") session.header().accuracy = "stored";
  const auto outline = [&] {
    std::string text;
    for (const fs::path& folder : all) text += folder.string() + '\n';
    return text;
  };
  return exit_status(session.run({
      .size = all.size(),
      .produce =
          [&](uint64_t index, size_t job) {
            return run_folder(all[index], session.port(job), session.standard(), options);
          },
      .outline = outline,
      .keeps_reproducers = !options.out.empty() && lies_within(all, options.out),
  }));
}

}  // namespace opcert
