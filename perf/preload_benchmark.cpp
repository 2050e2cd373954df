// Checking a preload file, by its size; and the device's first call, with and without preloading.
#include <benchmark/benchmark.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>

#include "device/preload/preload.h"
#include "device/preloading/entry_models.h"

namespace npu {
namespace {

std::string division_entry(int64_t width, std::string_view type) {
  return fmt::format(R"({{"input_shape": "4,{0};4,{0}", "input_type": "uint8;{1}", )"
                     R"("output_shape": "4,{0}", "output_type": "float"}})",
                     width, type);
}

std::string listed(int64_t count, const auto& item) {
  std::string text;
  for (int64_t i = 1; i <= count; ++i) text += item(i) + (i < count ? ",\n" : "");
  return text;
}

std::string operation(std::string_view name, std::string_view entries) {
  return fmt::format(R"({{"name": "{}", "preload_list": [{}]}})", name, entries);
}

std::string file_of(std::string_view operations) {
  return fmt::format(R"({{"Operations": [{}]}})", operations);
}

std::string valid_entries(int64_t count) {
  return operation("Divide", listed(count, [](int64_t i) { return division_entry(i, "float"); }));
}

std::string invalid_entries(int64_t count) {
  return operation("Divide", listed(count, [](int64_t i) { return division_entry(-i, "float32"); }));
}

std::string unknown_operations(int64_t count) {
  return listed(count,
                [](int64_t i) { return operation(fmt::format("Op{}", i), division_entry(i, "float")); });
}

template <auto kOperations>
void check_file(benchmark::State& state) {
  const std::string text = file_of(kOperations(state.range(0)));
  for ([[maybe_unused]] auto iteration : state) {
    const preload::Configuration result = preload::read_configuration(text);
    if (std::cmp_not_equal(result.valid.size() + result.invalid + result.unchecked, state.range(0)))
      state.SkipWithError("entries went missing");
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void by_size(benchmark::Benchmark* run) {
  run->RangeMultiplier(10)->Range(10'000, 1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK(check_file<valid_entries>)->Apply(by_size);
BENCHMARK(check_file<invalid_entries>)->Apply(by_size);
BENCHMARK(check_file<unknown_operations>)->Apply(by_size);

class ScratchFolder {
 public:
  ScratchFolder() : path_(std::filesystem::temp_directory_path() / "opcert-preload-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const {
    const std::string path = fmt::format("{}/{}", path_, name);
    std::ofstream(path, std::ios::binary) << contents;
    return path;
  }

 private:
  std::string path_;
};

bool run_to_its_end(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = 1;
  if (posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0)
    waitpid(child, &status, 0);
  return status == 0;
}

// The time is that of the first call. Each iteration is a new process.
void first_call(benchmark::State& state, std::string_view op, std::string_view inputs,
                std::string_view input_types, std::string_view output, std::string_view output_type,
                std::string_view attributes = "") {
  const std::string text = file_of(operation(
      op, fmt::format(
              R"({{"input_shape": "{}", "input_type": "{}", "output_shape": "{}", "output_type": "{}"{}}})",
              inputs, input_types, output, output_type, attributes)));
  const preload::Entry entry = preload::read_configuration(text).valid.at(0);
  const ScratchFolder folder;
  const std::string results = folder.write("results", "");
  std::vector<std::string> command{
      OPCERT_FIRST_CALL, results, folder.write("model.onnx", entry_models(entry).at(0)),
      std::to_string(state.range(0)), state.range(1) == 1 ? folder.write("preload.json", text) : ""};
  for (const preload::TensorSpec& input : entry.inputs)
    command.push_back(fmt::format("{} {}", type_of(input), fmt::join(input.dims, " ")));
  for ([[maybe_unused]] auto iteration : state) {
    if (!run_to_its_end(command)) return state.SkipWithError("first_call failed");
    std::ifstream lines(results);
    std::string name;
    for (double value = 0; lines >> name >> value;) {
      if (name == "first_ms")
        state.SetIterationTime(value / 1000);
      else
        state.counters[name] = value;
    }
  }
}

void with_and_without(benchmark::Benchmark* run) {
  run->ArgNames({"threads", "preload"})
      ->ArgsProduct({{1, 2}, {0, 1}})
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
  run->Iterations(1)->Repetitions(21)->ReportAggregatesOnly();
  // Starting a process and a thread suffers most from whatever else the machine does.
  run->ComputeStatistics("min", [](const std::vector<double>& values) { return std::ranges::min(values); });
}

BENCHMARK_CAPTURE(first_call, small_add, "Add", "16,16,3;16,16,3", "float;float", "16,16,3", "float")
    ->Apply(with_and_without);
BENCHMARK_CAPTURE(first_call, vga_abs_diff, "AbsDiff", "480,640;480,640", "float;float", "480,640", "float")
    ->Apply(with_and_without);
BENCHMARK_CAPTURE(first_call, frame_divide, "Divide", "1080,1920,3;1080,1920,3", "uint8;uint8", "1080,1920,3",
                  "uint8")
    ->Apply(with_and_without);
BENCHMARK_CAPTURE(first_call, frame_rotate, "Rotate", "1080,1920,3", "uint8", "1920,1080,3", "uint8")
    ->Apply(with_and_without);
BENCHMARK_CAPTURE(first_call, frame_rescale, "Rescale", "1080,1920,3", "float", "1080,1920,3", "float",
                  R"(, "attr_name": "scale;bias", "attr_type": "float;float", "attr_val": "0.017;-2.1")")
    ->Apply(with_and_without);
BENCHMARK_CAPTURE(first_call, vga_sort, "Sort", "480,640", "float", "480,640", "float",
                  R"(, "attr_name": "axis;descending", "attr_type": "int;bool", "attr_val": "0;false")")
    ->Apply(with_and_without);

}  // namespace
}  // namespace npu
