#include "conformance/cases/common/strategies.h"

// DFT, STFT, the windows and MelWeightMatrix.
namespace opcert::spectral {
namespace {

using enum ElementType;

// Powers of two, primes and mixed lengths take different algorithms. A 16-bit type has a useful bound only
// for short ones.
int64_t transform_length(Draft& draft) {
  if (draft.type() == bfloat16) return draft.between("length", 1, 5);
  // The lengths of real models.
  if (draft.is(Theme::large) && draft.type() != float16) return draft.pick("length", {256, 400, 512});
  if (draft.is(Theme::tails))
    return draft.type() == float16 ? draft.pick("length", {16, 17, 15, 24})
                                   : draft.pick("length", {16, 17, 31, 32, 60, 67, 128});
  return draft.between("length", 1, 12);
}

// No real signal has a spectrum with an imaginary part at these two bins.
void make_ends_real(Tensor& spectrum, int64_t axis, int64_t length) {
  for_each_index(spectrum.shape(), [&](const Index& index, int64_t offset) {
    if (index.back() == 1 && (index[axis] == 0 || 2 * index[axis] == length)) spectrum.set_real(offset, 0);
  });
}

void dft(Draft& draft) {
  const bool inverse = draft.optional_flag("inverse");
  const bool onesided = draft.optional_flag("onesided");
  const int64_t rank = draft.between("rank", draft.version() < 20 || draft.is(Theme::empty) ? 3 : 2,
                                     draft.is(Theme::tails) ? 3 : 4);
  const bool default_axis = draft.one_in("default axis", 3);
  const int64_t axis = !default_axis          ? draft.between("axis", 0, rank - 2)
                       : draft.version() < 20 ? 1
                                              : rank - 2;
  Shape shape(rank);
  for (int64_t& dim : shape)
    dim = draft.between("dim", 1, draft.is(Theme::tails) || draft.is(Theme::large) ? 2 : 3);
  if (draft.is(Theme::empty)) shape[axis == 0 ? 1 : 0] = 0;
  shape.back() = (onesided ? inverse : draft.one_in("complex", 2)) ? 2 : 1;

  int64_t length = transform_length(draft);
  const bool gives_length = draft.one_in("dft_length is given", 2);
  if (onesided && inverse && !gives_length) length += length % 2;
  shape[axis] = onesided && inverse ? length / 2 + 1 : length;
  if (gives_length) shape[axis] = std::max<int64_t>(shape[axis] + draft.pick("excess", {0, -1, 2, -3}), 1);
  Tensor input = draft.numbers("input", shape);
  if (onesided && inverse && !draft.one_in("imaginary ends", 4)) make_ends_real(input, axis, length);
  draft.input(input);
  if (gives_length) {
    draft.setting(Tensor::scalar(draft.type_for("T2"), length));
  } else {
    draft.omit_input();
  }
  if (draft.knows("axis")) draft.suggest_wrong_value("axis", rank - 1);
  if (!default_axis) {
    const int64_t spelled = draft.spelled_axis(axis, rank);
    draft.knows("axis") ? draft.attribute("axis", spelled) : draft.setting(Tensor::scalar(int64, spelled));
  }
  trim_omitted_inputs(draft);
}

void stft(Draft& draft) {
  const bool onesided = draft.optional_flag("onesided");
  // ONNX's shape inference takes the default to be 0, against the schema.
  if (draft.node().find("onesided") == nullptr) draft.leave_output_lengths_open();
  const ElementType index_type = draft.type_for("T2");
  const int64_t length = transform_length(draft);
  const int64_t step = draft.between("step", 1, length + 1);
  const int64_t batch = draft.is(Theme::empty) ? 0 : draft.between("batch", 1, 2);
  const int64_t frames = draft.between("frames", 1, draft.is(Theme::tails) ? 2 : 4);
  const int64_t samples = length + (frames - 1) * step + draft.between("samples left over", 0, step - 1);
  draft.input(draft.numbers("signal", {batch, samples, !onesided && draft.one_in("complex", 2) ? 2 : 1}));
  draft.setting(Tensor::scalar(index_type, step));
  const bool has_window = gives_input(draft, "window");
  if (has_window) draft.setting(uniform(draft, "window", draft.type(), {length}, 0.25L, 1));
  if (!has_window || gives_input(draft, "frame_length")) draft.setting(Tensor::scalar(index_type, length));
  trim_omitted_inputs(draft);
}

// Integers keep little of a weight between 0 and 1, so they come less often.
void choose_output_type(Draft& draft, const std::string& constraint) {
  const ElementType type = draft.one_in("any output type", 3)
                               ? draft.type_for(constraint)
                               : draft.pick("output type", {float32, float64, float32, float16});
  draft.attribute_or_default("output_datatype", static_cast<int64_t>(type));
  for (const ElementType wrong : {boolean, string})
    draft.suggest_wrong_value("output_datatype", static_cast<int64_t>(wrong));
}

void window(Draft& draft) {
  const bool periodic = draft.optional_flag("periodic");
  choose_output_type(draft, "T2");
  const int64_t size = draft.is(Theme::tails)     ? draft.tail_length()
                       : draft.is(Theme::typical) ? draft.pick("size", {400, 256, 512})
                                                  : draft.between("size", periodic ? 1 : 3, 16);
  draft.setting(Tensor::scalar(draft.type(), size));
}

void mel_weight_matrix(Draft& draft) {
  choose_output_type(draft, "T3");
  const bool typical = draft.is(Theme::typical);
  const int64_t rate = draft.pick("sample rate", {8192, 16000, 22050, 44100});
  draft.setting(Tensor::scalar(draft.type(),
                               typical ? draft.pick("bands", {13, 20, 40}) : draft.between("bands", 1, 8)));
  draft.setting(Tensor::scalar(
      draft.type(), typical ? draft.pick("length", {128, 256, 400}) : draft.between("length", 2, 80)));
  draft.setting(Tensor::scalar(draft.type(), rate));
  const ElementType edge_type = draft.one_in("any edge type", 3) ? draft.type_for("T2") : float32;
  draft.setting(Tensor::scalar(edge_type, draft.pick<Real>("lower edge", {0, 20, 125, 300.5})));
  const Real upper = rate * draft.pick<Real>("upper edge", {0.5, 0.475, 0.25});
  draft.setting(Tensor::scalar(edge_type, float_format(edge_type).round(upper, Rounding::down)));
}

const std::vector<Theme> kTransformThemes{Theme::empty, Theme::tails, Theme::large};
const std::vector<Theme> kWindowThemes{Theme::tails, Theme::typical};

const DefineGenerators kSignalGenerators({
    {.name = "DFT", .themes = kTransformThemes, .weight = 6, .generate = dft},
    {.name = "STFT", .themes = kTransformThemes, .weight = 4, .generate = stft},
    {.name = "BlackmanWindow", .themes = kWindowThemes, .weight = 2, .generate = window},
    {.name = "HammingWindow", .themes = kWindowThemes, .weight = 2, .generate = window},
    {.name = "HannWindow", .themes = kWindowThemes, .weight = 2, .generate = window},
    {.name = "MelWeightMatrix", .themes = {Theme::typical}, .weight = 3, .generate = mel_weight_matrix},
});

}  // namespace
}  // namespace opcert::spectral
