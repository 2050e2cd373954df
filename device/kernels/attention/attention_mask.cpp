#include "device/kernels/attention/attention_mask.h"

#include <limits>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/conversion/range.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/movement/padding.h"

namespace npu {
namespace {

// Gathers all that is added to the scores in one tensor, which broadcasts to them and is mostly far smaller.
class ScoreBias {
 public:
  ScoreBias(Executor& executor, const Tensor& scores)
      : executor_(executor),
        scores_(scores),
        hidden_(launch_scalar(executor, scores.type, -std::numeric_limits<double>::infinity())),
        bias_(launch_scalar(executor, scores.type, 0)) {}

  void start_from_mask(const Tensor& mask, int64_t missing_columns) {
    bias_ = mask.type == OPCERT_BOOL ? launch_select(executor_, mask, bias_, hidden_)
                                     : launch_cast(executor_, mask, scores_.type);
    if (missing_columns == 0) return;
    Dims after(mask.rank(), 0);
    after.back() = missing_columns;
    bias_ = launch_pad(executor_, bias_, Dims(mask.rank(), 0), after, hidden_);
  }

  // `limits` broadcasts to [batch, heads, queries, 1].
  void hide_keys_from(const Tensor& limits) {
    const Tensor positions = launch_iota(executor_, 0, scores_.dim(3));
    bias_ = launch_select(executor_, launch_binary(executor_, BinaryFunction::less, positions, limits), bias_,
                          hidden_);
  }

  Tensor added_to_scores() const { return launch_binary(executor_, BinaryFunction::add, scores_, bias_); }

 private:
  Executor& executor_;
  const Tensor& scores_;
  Tensor hidden_;
  Tensor bias_;
};

// Checks the mask, and counts the keys that it leaves out.
int64_t missing_mask_columns(const Attention& op, const Tensor& mask, const Dims& score_dims) {
  Dims padded = mask.dims();
  const bool is_short = op.pads_mask && !padded.empty() && padded.back() < score_dims[3];
  if (is_short) padded.back() = score_dims[3];
  check(broadcasts_to(padded, score_dims), "input 'attn_mask' is {}, which does not broadcast to {}",
        dims_text(mask.dims()), dims_text(score_dims));
  return is_short ? score_dims[3] - mask.dim(-1) : 0;
}

void check_valid_lengths(Executor& executor, const Tensor& lengths, int64_t batch, int64_t longest) {
  lengths.expect_dims("nonpad_kv_seqlen", {batch});
  executor.read_lengths("nonpad_kv_seqlen", lengths, longest);
}

}  // namespace

Tensor launch_attention_mask(Executor& executor, const Attention& op, const Operands& in,
                             const Tensor& scores, int64_t past_length) {
  const bool has_mask = in.has(Attention::kMask);
  const bool has_lengths = in.has(Attention::kValidLengths);
  const int64_t batch = scores.dim(0);
  const int64_t queries = scores.dim(2);
  const int64_t missing = has_mask ? missing_mask_columns(op, in[Attention::kMask], scores.dims()) : 0;
  if (has_lengths)
    check_valid_lengths(executor, in[Attention::kValidLengths], batch, scores.dim(3) - missing);
  if (scores.size() == 0 || !(has_mask || has_lengths || op.is_causal)) return scores;

  ScoreBias bias(executor, scores);
  if (has_mask) bias.start_from_mask(in[Attention::kMask], missing);
  if (op.is_causal)
    bias.hide_keys_from(launch_iota(executor, past_length + 1, queries).reshaped({queries, 1}));
  if (has_lengths) bias.hide_keys_from(in[Attention::kValidLengths].reshaped({batch, 1, 1, 1}));
  return bias.added_to_scores();
}

}  // namespace npu
