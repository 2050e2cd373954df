// Every workload at every size, on a port in this process, for profiling and tuning. Results are not checked:
// `opcert bench` does that.
//
//   kernels_benchmark [--benchmark_...] [PORT [KEY=VALUE...]]
//
// PORT is device (the default), onnxruntime, or a library's path. Without options the first two get
// threads=1.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include <cstdio>
#include <fstream>

#include "conformance/bench/plain_copy.h"
#include "conformance/bench/workloads/workload.h"
#include "conformance/report/speed/speed_report.h"
#include "conformance/runner/own_files.h"
#include "conformance/runner/wire_values.h"
#include "conformance/worker/port_host.h"

namespace opcert {
namespace {

using namespace std::chrono_literals;

constexpr int kRounds = 9;
constexpr auto kRoundTime = 40ms;

int64_t status_bytes(std::string_view key) {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == key) status >> kibibytes;
  }
  return kibibytes << 10;
}

// How far resident memory rises while `action` runs.
int64_t peak_growth(const std::function<void()>& action) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  const int64_t before = status_bytes("VmRSS:");
  action();
  return status_bytes("VmHWM:") - before;
}

void time_workload(benchmark::State& state, const wire::Open& port, const Workload& workload, Size size) {
  const Job job = make_job(workload, size, workload.first_opset);
  wire::Execute request = request_for(job.test);
  request.max_output_bytes = INT64_MAX;
  const worker::PortHost host(worker::load_port_library(port.port), port.options);
  worker::HeldModel model = host.hold(request);
  const int64_t growth = peak_growth([&] { model.time(0ms); });
  const wire::Executed& first = model.check();
  if (first.status != OPCERT_OK) return state.SkipWithMessage(first.message);

  const int64_t output_bytes = byte_count(from_wire(first.outputs));
  const int64_t bytes = bytes_moved(job, output_bytes);
  PlainCopy copy(bytes);
  std::vector<int64_t> copies;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(Times::of(model.time(kRoundTime).run_nanoseconds).median_ms / 1e3);
    std::ranges::copy(copy.time(kRoundTime / 4), std::back_inserter(copies));
  }
  state.SetBytesProcessed(state.iterations() * bytes);
  if (job.flops > 0) state.counters["flops"] = {job.flops, benchmark::Counter::kIsIterationInvariantRate};
  state.counters["copy_ms"] = Times::of(copies).median_ms;
  // Of the first run. The outputs exist twice by then: in the port, and as they were fetched.
  state.counters["scratch_per_input"] = static_cast<double>(std::max<int64_t>(growth - 2 * output_bytes, 0)) /
                                        static_cast<double>(byte_count(job.test.inputs));
}

wire::Open port_named(std::span<char*> words) {
  const std::string name = words.empty() ? "device" : words[0];
  wire::Open port = name.find('/') == std::string::npos ? own_port(name).open : wire::Open{name};
  if (words.size() < 2 && (name == "device" || name == "onnxruntime")) return {port.port, {{"threads", "1"}}};
  for (const std::string option : words.subspan(1))
    port.options.push_back({option.substr(0, option.find('=')), option.substr(option.find('=') + 1)});
  return port;
}

void register_workloads(const wire::Open& port) {
  for (const Workload& workload : all_workloads()) {
    for (const Size size : {Size::usual, Size::odd, Size::tenfold}) {
      if (!workload.has(size)) continue;
      benchmark::RegisterBenchmark(workload.name_at(size), time_workload, port, workload, size)
          ->Iterations(kRounds)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace
}  // namespace opcert

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  opcert::register_workloads(opcert::port_named({argv + 1, argv + argc}));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
} catch (const std::exception& error) {
  std::fprintf(stderr, "kernels_benchmark: %s\n", error.what());
  return 2;
}
