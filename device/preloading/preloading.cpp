#include "device/preloading/preloading.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <set>

#include "device/parser/model_parser.h"
#include "device/preloading/entry_models.h"
#include "device/runtime/preparations.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

using preload::Entry;

// The file's check has made sure that it does not overflow.
size_t bytes_of(const preload::TensorSpec& tensor) {
  size_t bytes = element_bytes(type_of(tensor));
  for (const int64_t dim : tensor.dims) bytes *= dim;
  return bytes;
}

void expect_within_limit(const Entry& entry) {
  for (const auto* side : {&entry.inputs, &entry.outputs}) {
    for (const preload::TensorSpec& tensor : *side) {
      check(bytes_of(tensor) <= kMaxPreloadedBytes,
            "a tensor of {} bytes is above the limit of {} for preloading", bytes_of(tensor),
            kMaxPreloadedBytes);
    }
  }
}

// Skips those that repeat an earlier one, and those that do not run.
void for_each_distinct(std::span<const Entry> entries, const std::function<void(const Entry&)>& visit) {
  std::set<std::reference_wrapper<const Entry>, std::less<Entry>>
      seen;  // NOLINT(modernize-use-transparent-functors)
  size_t first_of_operator = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (entry.op != entries[first_of_operator].op) first_of_operator = i;
    if (!preload::can_run(entry.op) || !seen.insert(entry).second) continue;
    try {
      visit(entry);
    } catch (const Refusal& refusal) {
      throw refusal.within(fmt::format("{}, entry {}", entry.op, i - first_of_operator));
    }
  }
}

void run_each_call(Backend& backend, const Entry& entry, std::span<const opcert_value> inputs) {
  for (const std::string& model : entry_models(entry)) {
    Program program(parse_model(model.data(), model.size(), backend), backend);
    program.bind(inputs);
    program.run();
    program.synchronize();
  }
}

std::vector<Entry> read_entries(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    text.append(block.data(), file.gcount());
    check(text.size() <= preload::kMaxFileBytes, "larger than the limit of {} bytes", preload::kMaxFileBytes);
  }
  if (!file.eof()) refuse(OPCERT_INVALID, "cannot read it: {}", std::generic_category().message(errno));
  preload::Configuration configuration = preload::read_configuration(text);
  const std::string cause = configuration.refusal();
  check(cause.empty(), "{}", cause);
  return std::move(configuration.valid);
}

}  // namespace

std::span<const opcert_value> StandInOperands::of(const Entry& entry) {
  size_t bytes = 0;
  for (const preload::TensorSpec& input : entry.inputs) bytes = std::max(bytes, bytes_of(input));
  memory_.resize(std::max(memory_.size(), bytes / sizeof(Line) + 1));
  // In every float type this byte makes a normal, positive number, which keeps kernels on their usual paths.
  std::memset(memory_.data(), type_of(entry.inputs[0]) == OPCERT_BOOL ? 1 : 0x3C, bytes);
  values_.clear();
  for (const preload::TensorSpec& input : entry.inputs) {
    values_.push_back(
        {OPCERT_TENSOR,
         {type_of(input), input.dims.size(), input.dims.data(), memory_.data(), bytes_of(input)}});
  }
  return values_;
}

void preload_entries(Backend& backend, std::span<const Entry> entries) {
  for_each_distinct(entries, expect_within_limit);
  StandInOperands operands;
  const auto runs = [&] {
    for_each_distinct(entries,
                      [&](const Entry& entry) { run_each_call(backend, entry, operands.of(entry)); });
  };
  dynamic_cast<Preparable&>(backend).keep_memory_for(runs, kMaxPreloadedBytes);
}

void preload_file(Backend& backend, const std::string& path) {
  try {
    preload_entries(backend, read_entries(path));
  } catch (const Refusal& refusal) {
    throw refusal.within(fmt::format("preload file '{}'", path));
  }
}

}  // namespace npu
