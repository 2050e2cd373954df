#include "conformance/stored/stored_case.h"

#include <algorithm>
#include <charconv>

#include "conformance/stored/case_settings.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr Rule kStoredShape{"An output has the type and shape of the stored one."};
constexpr Rule kStoredValues{
    "An output equals the stored one: floats within the tolerance, all else exactly."};

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  if (error) raise<InputError>("{}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

// The entries named PREFIX<number>SUFFIX, by number.
std::map<uint64_t, fs::path> numbered_entries(const fs::path& folder, std::string_view prefix,
                                              std::string_view suffix) {
  std::map<uint64_t, fs::path> numbered;
  for (const fs::path& entry : entries_of(folder)) {
    const std::string name = entry.filename().string();
    if (!name.starts_with(prefix)) continue;
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
    if (error != std::errc() || end != suffix) continue;
    if (!numbered.emplace(number, entry).second)
      raise<InputError>("{}: another entry has the same number", entry.string());
  }
  return numbered;
}

std::map<uint64_t, fs::path> data_sets_of(const fs::path& folder) {
  return numbered_entries(folder, "test_data_set_", "");
}

void search(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& found) {
  // Links may lead to a folder twice, or round in a circle.
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::vector<fs::path> entries;
  try {
    entries = entries_of(folder);
  } catch (const InputError&) {
    found.push_back(folder);  // It may hold cases, so it is reported as one that cannot be read.
    return;
  }
  const auto marks_a_case = [](const fs::path& entry) {
    return entry.filename() == "model.onnx" || entry.filename().string().starts_with("test_data_set_");
  };
  if (std::ranges::any_of(entries, marks_a_case)) found.push_back(folder);
  for (const fs::path& entry : entries) {
    std::error_code broken_link;
    if (!marks_a_case(entry) && fs::is_directory(entry, broken_link)) search(entry, visited, found);
  }
}

fs::path model_file(const fs::path& folder) {
  std::vector<fs::path> models = entries_of(folder);
  if (std::ranges::count(models, folder / "model.onnx") > 0) return folder / "model.onnx";
  std::erase_if(models, [](const fs::path& entry) { return entry.extension() != ".onnx"; });
  if (models.size() != 1)
    raise<InputError>("{}: it has no model.onnx, and {} other models", folder.string(), models.size());
  return models[0];
}

template <class Parse>
auto parsed_from(const fs::path& path, const Parse& parse) {
  std::string bytes = read_file(path, kMaxProtoBytes);
  try {
    return parse(std::move(bytes));
  } catch (const InputError& error) {
    raise<InputError>("{}: {}", path.string(), error.what());
  }
}

ParsedModel read_model(const fs::path& folder) {
  return parsed_from(model_file(folder),
                     [&](std::string bytes) { return parse_model(std::move(bytes), folder); });
}

// A port that is handed something other than what the model declares would be blamed for it.
void check_declared(const Value& value, const NamedType& declared, bool check_shape) {
  for_each_tensor(value, [&](const Tensor& tensor) {
    if (tensor.type() != declared.type.element) {
      raise<InputError>("it holds {}, but the model declares '{}' as {}", tensor.type(), declared.name,
                        to_text(declared.type));
    }
    const auto& shape = declared.type.shape;
    const auto fits = [](int64_t wanted, int64_t length) { return wanted < 0 || wanted == length; };
    if (check_shape && value.kind == ValueKind::tensor && shape &&
        !std::ranges::equal(*shape, tensor.shape(), fits)) {
      raise<InputError>("it has shape {}, but the model declares '{}' as {}", to_text(tensor.shape()),
                        declared.name, to_text(*shape));
    }
  });
}

// Files whose value has the name of one in the graph bind to that. The rest fill the gaps in order.
Values read_values(const fs::path& set, const std::string& side, const std::vector<NamedType>& declared) {
  const auto files = numbered_entries(set, side + "_", ".pb");
  if (files.size() != declared.size()) {
    raise<InputError>("{}: it has {} {}_N.pb files, but the graph has {} {}s", set.string(), files.size(),
                      side, declared.size(), side);
  }
  std::vector<fs::path> bound(declared.size());
  std::vector<fs::path> unnamed;
  for (const auto& [number, path] : files) {
    const std::string bytes = declared.size() > 1 ? read_file(path, kMaxProtoBytes) : "";
    const std::array names{parse_value_name(bytes, {}), parse_value_name(bytes, {.sequence = true}),
                           parse_value_name(bytes, {.optional = true})};
    size_t slot = 0;
    const auto name_for = [&](const ValueType& type) {
      return names[type.optional ? 2 : type.sequence ? 1 : 0];
    };
    while (slot < declared.size() &&
           !(bound[slot].empty() && name_for(declared[slot].type) == declared[slot].name))
      ++slot;
    (slot < declared.size() ? bound[slot] : unnamed.emplace_back()) = path;
  }
  Values values;
  auto next_unnamed = unnamed.begin();
  for (size_t slot = 0; slot < declared.size(); ++slot) {
    values.push_back(
        parsed_from(bound[slot].empty() ? *next_unnamed++ : bound[slot], [&](const std::string& bytes) {
          if (declared[slot].type.element == ElementType::undefined) {
            raise<InputError>("the model declares '{}' with no type, or one that opcert has no values for",
                              declared[slot].name);
          }
          Value value = parse_value(bytes, declared[slot].type, set).value;
          check_declared(value, declared[slot], side == "input");
          return value;
        }));
  }
  return values;
}

ExpectedValues as_expectation(const Values& stored) {
  ExpectedValues expected = expect_exactly(stored);
  for (ExpectedValue& value : expected) {
    for_each_tensor(value, [](Expected& tensor) {
      tensor.set_rules(kStoredShape, kStoredValues);
      // As results of arithmetic, to which a tolerance applies.
      for (int64_t i = 0; is_float(tensor.type()) && i < tensor.size(); ++i) tensor.set(i, tensor.number(i));
    });
  }
  return expected;
}

Reading reference_expectation(const Case& test, const fs::path& folder, const Profile& profile) {
  try {
    return evaluate(test.model, test.inputs, profile);
  } catch (const std::runtime_error& error) {
    raise<InputError>("{}: the reference cannot judge this reproducer: {}", folder.string(), error.what());
  }
}

}  // namespace

std::vector<fs::path> find_case_folders(const std::vector<fs::path>& roots) {
  std::set<fs::path> visited;
  std::vector<fs::path> found;
  for (fs::path root : roots) {
    if (!root.has_filename() && root.has_relative_path()) root = root.parent_path();
    std::error_code error;
    if (!fs::is_directory(root, error))
      raise<InputError>("{}: {}", root.string(), error ? error.message() : "not a folder");
    std::set<fs::path> seen_below;
    std::vector<fs::path> below;
    search(root, seen_below, below);
    if (below.empty())
      raise<InputError>("{}: no case in it: a case is a folder with model.onnx and test_data_set_0",
                        root.string());
    std::ranges::copy_if(below, std::back_inserter(found), [&](const fs::path& folder) {
      return visited.insert(fs::canonical(folder)).second;
    });
  }
  return found;
}

Model load_case_model(const fs::path& folder) { return read_model(folder).model; }

StoredCase load_stored_case(const fs::path& folder, const Profile& profile) {
  const ParsedModel parsed = read_model(folder);
  const auto note = read_reproducer_note(folder);
  StoredCase stored{.tolerances = read_tolerances(folder), .is_reproducer = note.has_value()};
  for (const auto& [number, set] : data_sets_of(folder)) {
    Case test{parsed.model, parsed.serialized, read_values(set, "input", parsed.model.inputs)};
    if (!note) {
      test.expected.outputs = as_expectation(read_values(set, "output", parsed.model.outputs));
    } else if (note->defect) {
      test.defect = note->defect;
    } else {
      test.expected = reference_expectation(test, folder, profile);
    }
    stored.data_sets.push_back({set.filename().string(), std::move(test)});
  }
  if (stored.data_sets.empty()) raise<InputError>("{}: it has no test_data_set_N folder", folder.string());
  return stored;
}

}  // namespace opcert
