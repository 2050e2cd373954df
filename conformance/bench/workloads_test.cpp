#include <gtest/gtest.h>

#include "conformance/bench/workloads/resnet.h"
#include "conformance/report/speed/speed_report.h"
#include "conformance/runner/judge.h"
#include "conformance/runner/own_files.h"
#include "conformance/settings/profile_file.h"
#include "reference/engine/onnx_library.h"
#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

TEST(Times, AreQuartilesBetweenNeighbours) {
  const Times times = Times::of({4'000'000, 1'000'000, 90'000'000, 2'000'000});
  EXPECT_DOUBLE_EQ(times.lower_quartile_ms, 1.75);
  EXPECT_DOUBLE_EQ(times.median_ms, 3);
  EXPECT_DOUBLE_EQ(times.upper_quartile_ms, 25.5);
  EXPECT_GT(Times::of({0}).median_ms, 0);
}

TEST(Workloads, AreWhatTheTableSaysAndRunOnTheDevice) {
  PortClient device(own_port("device"));
  for (const Workload& workload : all_workloads()) {
    if (!workload.has(Size::odd)) continue;
    const Job job = make_job(workload, Size::odd, newest_onnx_opset());
    const Execution execution = device.execute(job.test);
    EXPECT_EQ(execution.ending, Execution::Ending::delivered) << workload.name << ": " << execution.message;
    EXPECT_TRUE(std::ranges::count(job.test.model.nodes, workload.op, &GraphNode::op_type)) << workload.name;
    if (workload.op == "Gather") continue;
    EXPECT_EQ(job.test.inputs.at(0).element_type, workload.type) << workload.name;
  }
}

TEST(Workloads, TheStoredLogitsFitTheNetworkAndTellOneWrongLayer) {
  const Workload& network = *std::ranges::find(all_workloads(), "resnet50", &Workload::name);
  PortClient device(own_port("device"));
  const Standard standard{.profile = parse_profile(device.identity().profile, "the device")};
  Job job = make_job(network, Size::usual, network.first_opset);
  add_expectation(job, network, standard.profile);
  EXPECT_EQ(judge(job.test, device.execute(job.test), standard).verdict, Verdict::pass);

  // The same lengths, with every window of the pool one pixel further on.
  std::ranges::find(job.test.model.nodes, "MaxPool", &GraphNode::op_type)->set("pads", Shape{0, 0, 2, 2});
  job.test.serialized = serialize_model(job.test.model);
  EXPECT_EQ(judge(job.test, device.execute(job.test), standard).cause, kWrongOutput);
}

}  // namespace
}  // namespace opcert
