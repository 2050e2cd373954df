#include <algorithm>
#include <csignal>

#include "conformance/mutants/ports/mutant.h"
#include "reference/engine/schema.h"

// Ports that compute rightly, but let an invalid node through. Most are defects of CANN's own plugins.
namespace opcert::mutants {
namespace {

using Integers = std::vector<int64_t>;

const Schema& schema_of(Call& call) {
  return *schema_in_force(node_of(call).domain, node_of(call).op_type, opset_of(call));
}

void keep_the_last_duplicate(Call& call) {
  for (const Attribute& attribute : std::exchange(node_of(call).attributes, {}))
    node_of(call).set(attribute.name, attribute.value);
}

void narrow_to_32_bits(Call& call) {
  for (Attribute& attribute : node_of(call).attributes) {
    if (auto* value = std::get_if<int64_t>(&attribute.value)) *value = static_cast<int32_t>(*value);
  }
}

void skip_mistyped(Call& call) {
  std::erase_if(node_of(call).attributes, [&](const Attribute& attribute) {
    const AttributeSchema* known = schema_of(call).attribute(attribute.name);
    return known != nullptr && known->type != type_of(attribute.value);
  });
}

void read_mistyped_as_zero(Call& call) {
  for (Attribute& attribute : node_of(call).attributes) {
    if (std::holds_alternative<float>(attribute.value)) attribute.value = int64_t{0};
  }
}

void pass_on_any_value(Call& call) {
  if (attribute(call, "spatial_scale", 1.0F) <= 0) node_of(call).set("spatial_scale", 1.0F);
  for (const char* name : {"pooled_height", "pooled_width"}) {
    if (attribute<int64_t>(call, name, 1) == 0) node_of(call).set(name, int64_t{1});
  }
  if (const auto mode = attribute<int64_t>(call, "roi_end_mode", 0); mode > 3 && mode < 10)
    node_of(call).set("roi_end_mode", int64_t{3});
}

void take_unknown_mode_as_half_pixel(Call& call) {
  const char* name = "coordinate_transformation_mode";
  if (opset_of(call) >= 16 && attribute<std::string>(call, name, "") != "output_half_pixel")
    node_of(call).erase(name);
}

void take_unknown_layout_as_channels_last(Call& call) {
  const auto layout = attribute<std::string>(call, "layout", "NCHW");
  if (layout == "NCHW" || layout == "NHWC" || layout == "NLC" || find_operand(call, 0) == nullptr) return;
  node_of(call).set("layout", std::string(operand(call, 0).rank() == 3 ? "NLC" : "NHWC"));
}

void read_past_output_size(Call& call) {
  const size_t given = attribute(call, "output_size", Integers{1, 1}).size();
  if (find_operand(call, 0) != nullptr && given + 2 < operand(call, 0).shape().size()) std::raise(SIGSEGV);
}

void allow_any_output_size(Call& call) {
  auto sizes = attribute(call, "output_size", Integers{});
  std::ranges::replace_if(sizes, [](int64_t size) { return size <= 0 && size > -100; }, 1);
  if (!sizes.empty()) node_of(call).set("output_size", sizes);
}

const DefineMutants<Kind::wrong> kWrong({
    {"parser-accepts-duplicate-attributes", "NPURoiAlign", overlooking(keep_the_last_duplicate), "float",
     "1"},
    {"parser-narrows-pooled-size", "NPURoiAlign", overlooking(narrow_to_32_bits), "float", "1"},
    {"parser-narrows-axis", "SplitToSequence", overlooking(narrow_to_32_bits), "float", "11"},
    {"parser-narrows-allowzero", "Reshape", overlooking(narrow_to_32_bits), "float", "14"},
    {"parser-skips-mistyped-end-mode", "NPURoiAlign", overlooking(skip_mistyped), "float", "1"},
    {"parser-skips-mistyped-allowzero", "Reshape", overlooking(skip_mistyped), "float", "14"},
    {"parser-reads-mistyped-axis-as-zero", "SplitToSequence", overlooking(read_mistyped_as_zero), "float",
     "11"},
    {"parser-passes-on-any-value", "NPURoiAlign", overlooking(pass_on_any_value), "", "1"},
    {"parser-honours-allowzero-before-14", "Reshape", overlooking([](Call& call) {
       if (node_of(call).find("allowzero") != nullptr && opset_of(call) < 14) use_opset(call, 14);
     }),
     "float", "13"},
    {"roialign-runs-max-as-avg", "RoiAlign", ignoring("mode"), "float", "16"},
    {"parser-takes-unknown-mode-as-half-pixel", "RoiAlign", overlooking(take_unknown_mode_as_half_pixel), "",
     "16"},
    {"launcher-reads-past-output-size", "UpsampleNearest", overlooking(read_past_output_size), ""},
    {"launcher-takes-any-layout-as-channels-last", "UpsampleNearest",
     overlooking(take_unknown_layout_as_channels_last), ""},
    {"launcher-allows-any-output-size", "UpsampleNearest", overlooking(allow_any_output_size), ""},
    {"launcher-drops-a-failed-launch", "UpsampleNearest",
     writing([](char* buffer, std::string_view bytes, const Tensor& tensor) {
       if (tensor.size() < 65536) bytes.copy(buffer, bytes.size());
     })},
});

}  // namespace
}  // namespace opcert::mutants
