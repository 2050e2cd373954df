// Small cases a second, from generating to judging, through workers that hold the device.
#include <benchmark/benchmark.h>

#include "conformance/cases/plan.h"
#include "conformance/runner/generated.h"
#include "conformance/runner/in_order.h"
#include "conformance/runner/own_files.h"
#include "conformance/settings/claim_file.h"
#include "conformance/settings/profile_file.h"

namespace opcert {
namespace {

void quick_level(benchmark::State& state) {
  const Claim claim = read_claim(OPCERT_DEVICE_CLAIM);
  const Plan plan(claim.within(select_schemas({})), Level::quick, 1);
  std::vector<PortClient> ports;
  while (std::ssize(ports) < state.range(0)) ports.emplace_back(own_port("device"));
  const Standard standard{.profile = parse_profile(ports[0].identity().profile, "the device")};
  Tally tally;
  for ([[maybe_unused]] auto iteration : state) {
    run_in_order(
        ports.size(),
        [&](uint64_t index, size_t job) {
          return index < plan.size() ? run_generated(plan[index], ports[job], standard) : std::nullopt;
        },
        [&](const CaseRecord& record, size_t) { tally.add(record.outcome); });
  }
  if (tally.failed() > 0) state.SkipWithError("the device failed a case");
  state.SetItemsProcessed(tally.total());
}

BENCHMARK(quick_level)->ArgName("jobs")->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace opcert
