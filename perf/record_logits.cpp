// Prints conformance/bench/workloads/resnet_logits.inc: the reference's result for the network.
#include "conformance/bench/workloads/resnet.h"

int main() {
  opcert::WorkloadDraft draft(opcert::Size::usual, opcert::ElementType::float32);
  opcert::resnet50(draft);
  draft.model.opsets.emplace(opcert::kOnnxDomain, 13);
  const opcert::Tensor logits = opcert::evaluate_nominally(draft.model, draft.inputs).at(0).tensor;
  for (int64_t i = 0; i < logits.size(); ++i)
    fmt::print("{:.8e}F,{}", static_cast<double>(logits.real(i)), i % 5 == 4 ? "\n" : " ");
}
