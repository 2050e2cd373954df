// Checking a preload file, by its size.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "device/preload/preload.h"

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

}  // namespace
}  // namespace npu
