#include "conformance/cases/defects.h"

#include <algorithm>
#include <array>

namespace opcert {
namespace {

using Integers = std::vector<int64_t>;
using Floats = std::vector<float>;

// Added or taken away, it vanishes when a port narrows the value to 32 bits.
constexpr int64_t kWrap = int64_t{1} << 32;
constexpr int kTriesPerKind = 6;
// A change that leaves the model valid may make it huge.
constexpr int64_t kMaxSpoiledElements = int64_t{1} << 15;

AttributeValue plain_value(const AttributeSchema& attribute) {
  if (attribute.default_value) return *attribute.default_value;
  switch (attribute.type) {
    case AttributeType::integer:
      return int64_t{1};
    case AttributeType::real:
      return 1.0F;
    case AttributeType::integers:
      return Integers{0};
    case AttributeType::reals:
      return Floats{1};
    default:
      return std::string("none");
  }
}

// Once one of its tensors has changed to `type`, all of them must, or it would be no value at all.
void retype(Value& value, ElementType type) {
  bool changed = false;
  for_each_tensor(value, [&](const Tensor& tensor) { changed |= tensor.type() != value.element_type; });
  if (!changed) return;
  value =
      value.map([&](const Tensor& tensor) { return make_tensor(type, tensor.shape(), Fill::counting, 0); });
  value.element_type = type;
  for (Value& item : value.items) item.element_type = type;
}

// Each public function tries one kind of change, which may turn out to leave the model valid.
class Spoiler {
 public:
  Spoiler(Model model, Values inputs, const Draft& draft, Choices& choices)
      : model_(std::move(model)), inputs_(std::move(inputs)), draft_(draft), choices_(choices) {}

  Model& model() { return model_; }
  Values& inputs() { return inputs_; }

  void drop_attribute() {
    if (!node().attributes.empty()) node().erase(std::string(any("attribute", node().attributes).name));
  }

  void repeat_attribute() {
    const auto attribute = any_attribute();
    if (!attribute) return;
    node().set(attribute->name, attribute->value);
    // In place of another one, it fools a parser that counts attributes instead of naming them.
    if (choices_.below("replaces", 2) == 1) {
      any("replaced", node().attributes) = *attribute;
    } else {
      node().attributes.push_back(*attribute);
    }
  }

  void mistype_attribute() {
    const auto attribute = any_attribute();
    if (!attribute) return;
    AttributeValue other = int64_t{1};
    if (const auto* integer = std::get_if<int64_t>(&attribute->value)) {
      other = choices_.below("as list", 3) == 2 ? AttributeValue(Integers{*integer})
                                                : static_cast<float>(*integer);
    } else if (const auto* list = std::get_if<Integers>(&attribute->value)) {
      other = Floats(list->begin(), list->end());
    }
    node().set(attribute->name, other);
  }

  void exceed_range() {
    if (!draft_.wrong_values.empty() && choices_.below("suggested", 3) == 2) {
      const Attribute& wrong = any("suggestion", draft_.wrong_values);
      node().set(wrong.name, wrong.value);
      return;
    }
    auto attribute = any_attribute();
    if (!attribute) return;
    AttributeValue& value = attribute->value;
    if (auto* text = std::get_if<std::string>(&value)) *text += "_unknown";
    if (auto* integer = std::get_if<int64_t>(&value)) *integer = wrong_integer();
    if (auto* real = std::get_if<float>(&value)) *real = wrong_real();
    if (auto* list = std::get_if<Integers>(&value)) spoil_list(*list, wrong_integer());
    if (auto* list = std::get_if<Floats>(&value)) spoil_list(*list, wrong_real());
    node().set(attribute->name, value);
  }

  void widen_attribute() {
    auto attribute = any_attribute();
    if (!attribute) return;
    const int64_t offset = any("wrap", std::array{kWrap, -kWrap});
    const auto widen = [&](int64_t& integer) { integer = static_cast<int64_t>(Integer{integer} + offset); };
    if (auto* integer = std::get_if<int64_t>(&attribute->value)) widen(*integer);
    if (auto* list = std::get_if<Integers>(&attribute->value); list != nullptr && !list->empty())
      widen(any("entry", *list));
    node().set(attribute->name, attribute->value);
  }

  void add_foreign_attribute() {
    std::vector<Attribute> foreign;
    for (const Schema* version : schema_versions(node().domain, node().op_type)) {
      for (const AttributeSchema& attribute : version->attributes) {
        if (!draft_.knows(attribute.name)) foreign.push_back({attribute.name, plain_value(attribute)});
      }
    }
    // Of a long history, the newer attributes are the ones that a port knows.
    if (foreign.size() > 3) foreign.erase(foreign.begin(), foreign.end() - 3);
    if (foreign.empty()) foreign.push_back({"no_such_attribute", int64_t{1}});
    node().attributes.push_back(any("foreign", foreign));
  }

  void miscount_inputs() {
    std::vector<std::string>& names = node().inputs;
    if (choices_.below("too few", 2) == 1 && !names.empty()) {
      names.pop_back();
    } else if (!names.empty()) {
      names.resize(draft_.schema().inputs.size());
      names.push_back(std::string(names[0]));
    }
  }

  void mistype_input() {
    Tensor& tensor = any_tensor();
    using enum ElementType;
    const ElementType type = any("type", std::array{int32, float64, boolean, float32});
    tensor = make_tensor(type, tensor.shape(), Fill::counting, 0);
    for (Value& input : inputs_) retype(input, type);
  }

  void misshape_input() {
    Tensor& tensor = any_tensor();
    Shape shape = tensor.shape();
    const uint64_t change = choices_.below("shape change", 4);
    if (change == 0 || shape.empty()) {
      shape.push_back(1);
    } else if (change == 1) {
      shape.pop_back();
    } else {
      int64_t& dim = any("axis", shape);
      dim += change == 2 || dim == 0 ? 1 : -1;
    }
    Tensor changed(tensor.type(), shape);
    for (int64_t i = 0; i < changed.size() && tensor.size() > 0; ++i)
      changed.set_raw(i, tensor.raw(i % tensor.size()));
    tensor = changed;
  }

  void spoil_input_value() {
    Tensor& tensor = any_tensor();
    if (tensor.size() == 0) return;
    const auto i = static_cast<int64_t>(choices_.below("element", tensor.size()));
    if (is_float(tensor.type())) tensor.set_real(i, wrong_real());
    if (!is_signed_integer(tensor.type())) return;
    const Integer value = tensor.integer(i);
    tensor.set_integer(
        i, any("value", std::array<Integer, 6>{value + 1, -2, -1, 0, value + kWrap, value - kWrap}));
  }

 private:
  GraphNode& node() { return model_.nodes[0]; }

  template <class List>
  auto any(std::string_view label, List&& list) -> decltype(list[0]) {
    return list[choices_.below(label, list.size())];
  }

  // One that this version has, with the node's value for it or a plain one.
  std::optional<Attribute> any_attribute() {
    if (draft_.schema().attributes.empty()) return std::nullopt;
    const AttributeSchema& attribute = any("attribute", draft_.schema().attributes);
    const AttributeValue* given = node().find(attribute.name);
    return Attribute{attribute.name, given != nullptr ? *given : plain_value(attribute)};
  }

  Tensor& any_tensor() {
    const std::vector<Tensor*> tensors = given_tensors(model_, inputs_);
    return tensors.empty() ? stand_in_ : *any("tensor", tensors);
  }

  int64_t wrong_integer() { return any("integer", std::array<int64_t, 6>{-1, 0, 2, 4, 7, -7}); }
  float wrong_real() { return any("real", std::array{0.0F, -1.0F, 0.5F}); }

  template <class T>
  void spoil_list(std::vector<T>& list, T wrong) {
    const uint64_t change = choices_.below("list change", 3);
    if (change == 0 || list.empty()) {
      list.push_back(list.empty() ? wrong : list.back());
    } else if (change == 1) {
      list.pop_back();
    } else {
      any("entry", list) = wrong;
    }
  }

  Model model_;
  Values inputs_;
  // Takes the changes in a model that has no tensors.
  Tensor stand_in_{ElementType::float32, {}};
  const Draft& draft_;
  Choices& choices_;
};

struct Kind {
  std::string_view name;
  void (Spoiler::*apply)();
};

// The kinds with the most forms come twice.
constexpr std::array<Kind, 12> kKinds{{
    {"missing attribute", &Spoiler::drop_attribute},
    {"attribute out of range", &Spoiler::exceed_range},
    {"duplicate attribute", &Spoiler::repeat_attribute},
    {"mistyped attribute", &Spoiler::mistype_attribute},
    {"attribute beyond 32 bits", &Spoiler::widen_attribute},
    {"attribute out of range", &Spoiler::exceed_range},
    {"impossible shape", &Spoiler::misshape_input},
    {"impossible input value", &Spoiler::spoil_input_value},
    {"impossible shape", &Spoiler::misshape_input},
    {"attribute that the opset lacks", &Spoiler::add_foreign_attribute},
    {"wrong number of inputs", &Spoiler::miscount_inputs},
    {"wrong input type", &Spoiler::mistype_input},
}};

std::optional<std::string> objection_to(const Model& model, const Values& inputs) {
  try {
    const ElementLimit limit(kMaxSpoiledElements);
    evaluate_nominally(model, inputs);
  } catch (const InvalidModel& error) {
    return error.what();
  } catch (const NoExpectation&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Defect> add_defect(Model& model, Values& inputs, const Draft& draft, Choices& choices) {
  const uint64_t first = choices.below("defect", kKinds.size());
  for (size_t attempt = 0; attempt < kKinds.size() * kTriesPerKind; ++attempt) {
    const Kind& kind = kKinds[(first + attempt / kTriesPerKind) % kKinds.size()];
    Spoiler spoiler(model, inputs, draft, choices);
    (spoiler.*kind.apply)();
    if (auto detail = objection_to(spoiler.model(), spoiler.inputs())) {
      model = std::move(spoiler.model());
      inputs = std::move(spoiler.inputs());
      return Defect{std::string(kind.name), std::move(*detail)};
    }
  }
  return std::nullopt;
}

}  // namespace opcert
