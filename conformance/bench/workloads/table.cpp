// The one table behind `opcert bench` and perf/.
#include <numeric>

#include "conformance/bench/workloads/resnet.h"

namespace opcert {
namespace {

using enum ElementType;
using Build = std::function<void(WorkloadDraft&)>;
using namespace std::string_literals;

// ---- Images

// Boxes of 16 to 400 pixels, on an image four times the size of the feature map.
Tensor proposals(WorkloadDraft& draft, ElementType type, int64_t count, const Shape& features) {
  Tensor boxes(type, {count, 4});
  for (int64_t i = 0; i < 2 * count; ++i) {
    const double side = 16 + 384 * draft.random().unit();
    const double start = (4 * static_cast<double>(features[3 - i % 2]) - side) * draft.random().unit();
    boxes.set_real(i / 2 * 4 + i % 2, start);
    boxes.set_real(i / 2 * 4 + i % 2 + 2, start + side);
  }
  return boxes;
}

void roi_align(WorkloadDraft& draft) {
  const ElementType type = draft.type();
  const Shape shape{draft.batch(), draft.length(256), draft.length(200), draft.length(272)};
  const int64_t count = draft.growing(1000);
  const std::string features = draft.input(draft.noise(type, shape));
  const std::string boxes = draft.input(proposals(draft, type, count, shape));
  const std::string images = draft.input(draft.noise(int64, {count}, 0, static_cast<double>(shape[0])));
  draft.output(draft.node("RoiAlign", {features, boxes, images},
                          {{"output_height", int64_t{7}},
                           {"output_width", int64_t{7}},
                           {"sampling_ratio", int64_t{2}},
                           {"spatial_scale", 0.25F}}),
               {.element = type});
}

// The shapes are those of one image. Up to four channels stay as they are at the odd size.
Shape image_shape(const WorkloadDraft& draft, const Shape& image) {
  Shape shape{draft.batch()};
  for (const int64_t length : image) shape.push_back(length <= 4 ? length : draft.length(length));
  return shape;
}

Build resize(const Shape& from, const Shape& to, const std::vector<Attribute>& attributes) {
  return [=](WorkloadDraft& draft) {
    const std::string x = draft.input(draft.noise(draft.type(), image_shape(draft, from)));
    const std::string sizes = draft.constant(Tensor::list(int64, image_shape(draft, to)));
    draft.output(draft.node("Resize", {x, "", "", sizes}, attributes), {.element = draft.type()});
  };
}

// As PyTorch exports it.
Build nearest(const Shape& from, const Shape& to) {
  return resize(from, to, {{"coordinate_transformation_mode", "asymmetric"s}, {"nearest_mode", "floor"s}});
}

void max_pool(WorkloadDraft& draft) {
  const std::string x = draft.input(draft.noise(float32, image_shape(draft, {64, 112, 112})));
  draft.output(draft.node("MaxPool", {x},
                          {{"kernel_shape", Shape{3, 3}}, {"pads", Shape(4, 1)}, {"strides", Shape{2, 2}}}),
               {.element = float32});
}

// A slight rotation with some jitter, as a spatial transformer or a flow field gives. Its corners lie
// outside.
void grid_sample(WorkloadDraft& draft) {
  const int64_t side = draft.length(112);
  Tensor grid = draft.noise(float32, {draft.batch(), side, side, 2}, -0.02, 0.02);
  for (int64_t i = 0; i < grid.size(); i += 2) {
    const int64_t column = i / 2 % side;
    const int64_t row = i / 2 / side % side;
    const Real x = Real{2} * column / side - 1;
    const Real y = Real{2} * row / side - 1;
    grid.set_real(i, grid.real(i) + x - y / 8);
    grid.set_real(i + 1, grid.real(i + 1) + y + x / 8);
  }
  const std::string x = draft.input(draft.noise(float32, image_shape(draft, {64, 112, 112})));
  draft.output(draft.node("GridSample", {x, draft.input(grid)}), {.element = float32});
}

// ---- Elementwise work and movement

Build division(const std::string& op, ElementType divisor) {
  return [=](WorkloadDraft& draft) {
    const ElementType dividend = draft.type();
    const Shape frame{draft.growing(1080), draft.length(1920), 3};
    const std::string a = draft.input(draft.noise(dividend, frame));
    const std::string b = draft.input(draft.noise(divisor, frame, 1, 256));
    draft.output(draft.node(op, {a, b}),
                 {.element = bits_of(dividend) > bits_of(divisor) ? dividend : divisor});
  };
}

std::string activations(WorkloadDraft& draft, Shape shape) {
  const int64_t first = draft.growing(shape[0]);
  for (int64_t& length : shape) length = draft.length(length);
  shape[0] = first;
  return draft.input(draft.noise(float32, shape));
}

Build on_floats(const std::string& op, const Shape& shape, const std::vector<Attribute>& attributes = {},
                ElementType result = float32) {
  return [=](WorkloadDraft& draft) {
    draft.output(draft.node(op, {activations(draft, shape)}, attributes), {.element = result});
  };
}

void split_to_sequence(WorkloadDraft& draft) {
  const std::string x = activations(draft, {8, 512, 768});
  const std::string chunk = draft.constant(Tensor::of(int64, {}, {static_cast<Real>(draft.length(64))}));
  draft.output(draft.node("SplitToSequence", {x, chunk}, {{"axis", int64_t{2}}}),
               {.sequence = true, .element = float32});
}

void reshape_in_a_graph(WorkloadDraft& draft) {
  const std::string before = draft.node("Relu", {activations(draft, {8, 512, 768})});
  const std::string rows = draft.constant(Tensor::list(int64, {-1, draft.length(768)}));
  draft.output(draft.node("Neg", {draft.node("Reshape", {before, rows})}), {.element = float32});
  draft.input_passes = draft.output_passes = 2;
}

void gather_embeddings(WorkloadDraft& draft) {
  const int64_t words = draft.length(30522);
  const std::string table = draft.constant(draft.noise(float32, {words, draft.length(768)}));
  const Tensor tokens =
      draft.noise(int64, {draft.growing(8), draft.length(512)}, 0, static_cast<double>(words));
  draft.output(draft.node("Gather", {table, draft.input(tokens)}), {.element = float32});
  // Of the table, it reads as much as it writes.
  draft.output_passes = 2;
}

// ---- Rows

void layer_normalization(WorkloadDraft& draft) {
  const std::string x = activations(draft, {8, 512, 768});
  const std::string scale = draft.constant(draft.noise(float32, {draft.length(768)}, 0.5, 1.5));
  const std::string bias = draft.constant(draft.noise(float32, {draft.length(768)}, -0.5, 0.5));
  draft.output(draft.node("LayerNormalization", {x, scale, bias}), {.element = float32});
}

Build reduce_sum(const Shape& shape, const std::vector<int64_t>& axes) {
  return [=](WorkloadDraft& draft) {
    const std::string x = activations(draft, shape);
    draft.output(draft.node("ReduceSum", {x, draft.constant(Tensor::list(int64, axes))}),
                 {.element = float32});
  };
}

// No two scores of a row are equal, since runtimes differ on the order of those.
void top_k(WorkloadDraft& draft) {
  const int64_t words = draft.length(30522);
  Tensor scores(float32, {draft.growing(128), words});
  std::vector<int64_t> ranks(words);
  std::iota(ranks.begin(), ranks.end(), 0);
  for (int64_t i = 0; i < scores.size(); ++i) {
    const int64_t word = i % words;
    std::swap(ranks[word], ranks[draft.random().between(word, words - 1)]);
    scores.set_real(i, Real{8} * ranks[word] / words - 4);
  }
  const std::string x = draft.input(scores);
  draft.output(draft.node("TopK", {x, draft.constant(Tensor::list(int64, {draft.length(10)}))}),
               {.element = float32});
  draft.output(draft.model.nodes[0].outputs.emplace_back("indices"), {.element = int64});
}

// ---- Products

Build conv(const Shape& image, int64_t filters, int64_t kernel, int64_t stride) {
  return [=](WorkloadDraft& draft) {
    const Shape shape = image_shape(draft, image);
    const Tensor filter = draft.noise(float32, {draft.length(filters), shape[1], kernel, kernel}, -0.1, 0.1);
    const int64_t side = (shape[2] + stride - 1) / stride;
    draft.flops = 2 * static_cast<double>(shape[0] * side * side * filter.size());
    const std::string x = draft.input(draft.noise(float32, shape));
    const std::string weights = draft.constant(filter);
    const std::string bias = draft.constant(draft.noise(float32, {filter.dim(0)}));
    draft.output(draft.node("Conv", {x, weights, bias},
                            {{"pads", Shape(4, kernel / 2)}, {"strides", Shape(2, stride)}}),
                 {.element = float32});
  };
}

void matmul_by_weights(WorkloadDraft& draft) {
  const std::string x = activations(draft, {128, 768});
  const Tensor weights = draft.noise(float32, {draft.length(768), draft.length(3072)}, -0.1, 0.1);
  draft.flops = 2 * static_cast<double>(draft.growing(128) * weights.size());
  draft.output(draft.node("MatMul", {x, draft.constant(weights)}), {.element = float32});
}

void matmul_of_heads(WorkloadDraft& draft) {
  const std::string queries = activations(draft, {12, 384, 64});
  const std::string keys = activations(draft, {12, 64, 384});
  draft.flops = 2 * static_cast<double>(draft.inputs[0].tensor.size() * draft.length(384));
  draft.output(draft.node("MatMul", {queries, keys}), {.element = float32});
}

}  // namespace

const std::vector<Workload>& all_workloads() {
  static const std::vector<Workload> table{
      {"roi-align-float", "RoiAlign", float32, 16, "1x256x200x272, 1,000 boxes, 7x7, 2 samples", roi_align},
      {"roi-align-float16", "RoiAlign", float16, 16, "1x256x200x272, 1,000 boxes, 7x7, 2 samples", roi_align},
      {"nearest-uint8", "Resize", uint8, 13, "1x3x720x1280 to 1080x1920",
       nearest({3, 720, 1280}, {3, 1080, 1920})},
      {"nearest-float", "Resize", float32, 13, "1x256x64x64 to 128x128",
       nearest({256, 64, 64}, {256, 128, 128})},
      {"nearest-nhwc-uint8", "Resize", uint8, 13, "1x720x1280x3 to 1080x1920",
       nearest({720, 1280, 3}, {1080, 1920, 3})},
      {"nearest-nhwc-float", "Resize", float32, 13, "1x64x64x256 to 128x128",
       nearest({64, 64, 256}, {128, 128, 256})},
      {"nearest-nlc-float", "Resize", float32, 13, "1x3000x256 to 7500", nearest({3000, 256}, {7500, 256})},
      {"linear-float", "Resize", float32, 13, "1x3x1080x1920 to 640x640",
       resize({3, 1080, 1920}, {3, 640, 640}, {{"mode", "linear"s}})},
      {"div-uint8", "Div", uint8, 14, "1080x1920x3", division("Div", uint8)},
      {"div-float", "Div", float32, 13, "1080x1920x3", division("Div", float32)},
      {"div-float16", "Div", float16, 13, "1080x1920x3", division("Div", float16)},
      {"divide-uint8-float16", "Divide", uint8, 13, "1080x1920x3", division("Divide", float16), "vision"},
      {"divide-float-uint8", "Divide", float32, 13, "1080x1920x3", division("Divide", uint8), "vision"},
      {"split-to-sequence", "SplitToSequence", float32, 13, "8x512x768 by 64 on axis 2", split_to_sequence},
      {"reshape-in-graph", "Reshape", float32, 13, "8x512x768 to rows, between Relu and Neg",
       reshape_in_a_graph},
      {"softmax", "Softmax", float32, 13, "12x512x512", on_floats("Softmax", {12, 512, 512})},
      {"layer-normalization", "LayerNormalization", float32, 17, "8x512x768", layer_normalization},
      {"gelu", "Gelu", float32, 20, "512x3072", on_floats("Gelu", {512, 3072})},
      {"transpose-heads", "Transpose", float32, 13, "8x512x12x64 by 0,2,1,3",
       on_floats("Transpose", {8, 512, 12, 64}, {{"perm", Shape{0, 2, 1, 3}}})},
      {"transpose-keys", "Transpose", float32, 13, "8x512x12x64 by 0,2,3,1",
       on_floats("Transpose", {8, 512, 12, 64}, {{"perm", Shape{0, 2, 3, 1}}})},
      {"reduce-sum-rows", "ReduceSum", float32, 13, "8x512x768 on axis 2", reduce_sum({8, 512, 768}, {2})},
      {"reduce-sum-tokens", "ReduceSum", float32, 13, "8x512x768 on axis 1", reduce_sum({8, 512, 768}, {1})},
      {"reduce-sum-planes", "ReduceSum", float32, 13, "8x2048x7x7 on axes 2 and 3",
       reduce_sum({8, 2048, 7, 7}, {2, 3})},
      {"cast-float16", "Cast", float32, 13, "8x512x768, float to float16",
       on_floats("Cast", {8, 512, 768}, {{"to", static_cast<int64_t>(float16)}}, float16)},
      {"gather", "Gather", float32, 13, "8x512 rows of 30522x768", gather_embeddings},
      {"max-pool", "MaxPool", float32, 13, "1x64x112x112, 3x3, stride 2", max_pool},
      {"grid-sample", "GridSample", float32, 16, "1x64x112x112, bilinear", grid_sample},
      {"top-k", "TopK", float32, 13, "10 of each row of 128x30522", top_k},
      {"conv-7x7", "Conv", float32, 13, "1x3x224x224 to 64 channels, stride 2",
       conv({3, 224, 224}, 64, 7, 2)},
      {"conv-3x3", "Conv", float32, 13, "1x64x56x56 to 64 channels", conv({64, 56, 56}, 64, 3, 1)},
      {"conv-1x1", "Conv", float32, 13, "1x1024x14x14 to 256 channels", conv({1024, 14, 14}, 256, 1, 1)},
      {"matmul-weights", "MatMul", float32, 13, "128x768 by a constant 768x3072", matmul_by_weights},
      {"matmul-heads", "MatMul", float32, 13, "12x384x64 by 12x64x384", matmul_of_heads},
      {"resnet50", "ResNet-50", float32, 13, "1x3x224x224", resnet50, kOnnxDomain, resnet50_logits},
  };
  return table;
}

}  // namespace opcert
