#include "device/parser/fusion.h"

#include <algorithm>

#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/convolution.h"

namespace npu {
namespace {

using Step = Graph::Step;

// Null unless the step is a convolution that is still to run.
const Conv* pending_conv(const Step& step) { return step.is_folded ? nullptr : step.op<Conv>(); }

// By slot. An output of the graph counts as read.
std::vector<size_t> count_reads(const Graph& graph) {
  std::vector<size_t> reads(graph.constants.size());
  for (const Edge& output : graph.outputs) ++reads[output.slot];
  for (const Step& step : graph.steps) {
    for (const Edge& input : step.inputs) ++reads[input.slot];
  }
  return reads;
}

// The convolution that also does what `follower` does to it. None if it cannot.
std::optional<Conv> extended(Conv conv, const Step& follower) {
  const auto* binary = follower.op<Binary>();
  const auto* unary = follower.op<Unary>();
  if (conv.rectifies) return std::nullopt;
  if (unary != nullptr && unary->function == UnaryFunction::relu) {
    conv.rectifies = true;
  } else if (binary != nullptr && binary->function == BinaryFunction::add &&
             binary->broadcasting == Broadcasting::both_ways && !conv.adds) {
    conv.adds = true;
  } else {
    return std::nullopt;
  }
  return conv;
}

// The merged step takes the follower's place, since only there is an addend sure to be ready.
bool merge_into(Step& follower, size_t operand, Step& producer) {
  const std::optional<Conv> merged = extended(*producer.op<Conv>(), follower);
  if (!merged) return false;
  if (follower.inputs.size() == 2) {
    producer.inputs.resize(Conv::kAddend);
    producer.inputs.push_back(follower.inputs[1 - operand]);
  }
  follower.origin = fmt::format("{} with {}", producer.origin, follower.origin);
  follower.inputs = std::move(producer.inputs);
  follower.set_op(*merged);
  producer = {};
  return true;
}

void merge_followers(Graph& graph) {
  const std::vector<size_t> reads = count_reads(graph);
  // By slot, the convolution whose result is read just once.
  std::vector<Step*> producers(reads.size());
  for (Step& step : graph.steps) {
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      Step* producer = producers[step.inputs[i].slot];
      if (producer != nullptr && merge_into(step, i, *producer)) break;
    }
    if (pending_conv(step) == nullptr) continue;
    const Edge& result = step.outputs[0];
    if (reads[result.slot] == 1 && kIeeeFloats.has(result.type)) producers[result.slot] = &step;
  }
  std::erase_if(graph.steps, [](const Step& step) { return !step.launch; });
}

void keep_channels_last(Graph& graph) {
  std::vector<size_t> other_reads = count_reads(graph);
  for (const Step& step : graph.steps) {
    const Conv* conv = pending_conv(step);
    if (conv == nullptr) continue;
    --other_reads[step.inputs[0].slot];
    if (conv->adds) --other_reads[step.inputs[Conv::kAddend].slot];
  }
  for (Step& step : graph.steps) {
    if (pending_conv(step) == nullptr || other_reads[step.outputs[0].slot] > 0) continue;
    Conv conv = *pending_conv(step);
    conv.channels_last = true;
    step.set_op(conv);
  }
}

}  // namespace

void fuse_convolutions(Graph& graph) {
  merge_followers(graph);
  keep_channels_last(graph);
}

}  // namespace npu
