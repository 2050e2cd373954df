#include "device/kernels/host/indexing/index_values.h"
#include "device/kernels/indexing/class_loss.h"

namespace npu {
namespace {

template <class T, class Label>
void pick_losses(const SampleLossesArguments& args, const Label* labels, int64_t begin, int64_t end) {
  const int64_t classes = args.log_probabilities.dim(1);
  const int64_t inner = args.labels.size() / args.labels.dim(0);
  const T* class_weights = args.class_weights ? elements<T>(*args.class_weights) : nullptr;
  for (int64_t n = begin; n < end; ++n) {
    const T* log_probabilities = elements<T>(args.log_probabilities) + n * classes * inner;
    T* losses = elements<T>(args.losses) + n * inner;
    T* weights = elements<T>(args.sample_weights) + n * inner;
    for (int64_t i = 0; i < inner; ++i) {
      const int64_t label = labels[n * inner + i];
      if (label == args.op.ignored_label) {
        losses[i] = weights[i] = 0;
        continue;
      }
      if (label < 0 || label >= classes)
        refuse(OPCERT_INVALID, "input '{}': {} is not one of {} classes", args.op.labels_name(), label,
               classes);
      weights[i] = class_weights != nullptr ? class_weights[label] : 1;
      losses[i] = -log_probabilities[label * inner + i] * weights[i];
    }
  }
}

void sample_losses(const SampleLossesArguments& args, Threads& threads) {
  const int64_t batches = args.labels.dim(0);
  threads.for_ranges(batches, args.labels.size() / batches, [&](int64_t begin, int64_t end) {
    with_indices(args.labels, [&](const auto* labels) {
      with_real_type(args.losses.type, [&]<class T>(T) { pick_losses<T>(args, labels, begin, end); });
    });
  });
}

const RegisterHostKernel<sample_losses> kSampleLosses;

}  // namespace
}  // namespace npu
