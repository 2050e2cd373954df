#include "conformance/shrink/shrink.h"

#include <set>
#include <tuple>

#include "conformance/shrink/edits.h"
#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

// A trial of a case this large costs as much again as that of a small one.
constexpr int64_t kElementsPerTrial = 10'000;

// Nodes, elements, axes, parts of the model, and digits, in that order of importance.
using Size = std::tuple<size_t, int64_t, int64_t, size_t, double>;

// The outputs are left out, so that most edits can be dismissed without evaluating them.
Size given_size(Model& model, Values& inputs) {
  Size size;
  auto& [nodes, elements, axes, parts, digits] = size;
  nodes = model.nodes.size();
  // An initializer is less simple than an input.
  parts = model.outputs.size() + model.inputs.size() + 2 * model.initializers.size();
  for (const Tensor* tensor : given_tensors(model, inputs)) {
    elements += tensor->size();
    axes += tensor->rank();
    // An empty tensor can still have long axes.
    for (const int64_t dim : tensor->shape()) digits += static_cast<double>(dim);
    if (tensor->size() <= kElementsPerTrial) digits += complexity(*tensor);
  }
  for (const GraphNode& node : model.nodes) {
    parts += node.attributes.size();
    for (const Attribute& attribute : node.attributes) digits += complexity(attribute.value);
  }
  return size;
}

Size size_of(Case& test) {
  Size size = given_size(test.model, test.inputs);
  std::get<1>(size) = test.element_count();
  return size;
}

class Shrinker {
 public:
  Shrinker(Case failing, const Profile& profile, const std::function<Trial(const Case&)>& attempt)
      : best_(std::move(failing)), size_(size_of(best_)), profile_(profile), attempt_(attempt) {}

  // On success, the tape becomes what the generator really asked for.
  bool try_choices(const CaseId& id, Tape& tape) {
    Choices choices(tape);
    if (!consider(draw_case(id, choices, profile_))) return false;
    tape = choices.tape();
    return true;
  }

  void simplify_choices(const CaseId& id, Tape tape) {
    // Half of the budget is kept for the edits.
    for (bool improved = true; improved && spent_ < kShrinkBudget / 2;) {
      improved = false;
      std::vector<Tape> candidates = simpler_tapes(tape);
      for (size_t i = 0; i < candidates.size() && spent_ < kShrinkBudget / 2; ++i) {
        if (!try_choices(id, candidates[i])) continue;
        tape = candidates[i];
        candidates = simpler_tapes(tape);
        improved = true;
      }
    }
  }

  void edit_model() {
    for (bool improved = !best_.defect; improved;) {
      improved = false;
      improved |= apply(graph_edits);
      // Cutting goes on until it is stuck before anything else is tried, since it makes all else cheaper.
      while (apply(shape_edits)) improved = true;
      improved |= apply(node_edits);
      improved |= apply(value_edits);
    }
  }

  void edit_values() {
    for (bool improved = true; improved;) improved = apply(value_edits);
  }

  Case take() { return std::move(best_); }

 private:
  bool apply(std::vector<Edit> (*list_edits)(Model&, Values&)) {
    bool improved = false;
    std::vector<Edit> edits = list_edits(best_.model, best_.inputs);
    for (size_t i = 0; i < edits.size() && spent_ < kShrinkBudget;) {
      if (consider(edited(edits[i]))) {
        edits = list_edits(best_.model, best_.inputs);
        improved = true;
      } else {
        ++i;
      }
    }
    return improved;
  }

  std::optional<Case> edited(const Edit& edit) {
    Model model = best_.model;
    Values inputs = best_.inputs;
    edit(model, inputs);
    if (given_size(model, inputs) >= given_size(best_.model, best_.inputs)) return std::nullopt;
    try {
      return make_valid_case(std::move(model), std::move(inputs), profile_);
    } catch (const InvalidModel&) {
      return std::nullopt;
    }
  }

  bool consider(std::optional<Case> candidate) {
    if (!candidate) return false;
    spent_ += candidate->element_count() / kElementsPerTrial;
    const Size size = size_of(*candidate);
    if (size >= size_ || !tried_.insert(fingerprint(*candidate)).second) return false;
    const Trial trial = attempt_(*candidate);
    spent_ += 1 + trial.extra_cost;
    if (!trial.still_fails) return false;
    best_ = std::move(*candidate);
    size_ = size;
    return true;
  }

  static size_t fingerprint(const Case& test) {
    std::string bytes = test.serialized;
    for (const Value& input : test.inputs) bytes += serialize_value("", input);
    return std::hash<std::string>()(bytes);
  }

  Case best_;
  Size size_;
  const Profile& profile_;
  const std::function<Trial(const Case&)>& attempt_;
  std::set<size_t> tried_;
  int64_t spent_ = 0;
};

}  // namespace

std::vector<Tape> simpler_tapes(const Tape& tape) {
  std::vector<Tape> tapes;
  const auto lower = [&](const std::string& label, size_t i, uint64_t answer) {
    tapes.emplace_back(tape).at(label)[i] = answer;
  };
  for (const auto& [label, answers] : tape) {
    // Dropping an answer moves the later ones up, as when the first of several boxes goes.
    if (answers.size() > 1) {
      auto& shortened = tapes.emplace_back(tape).at(label);
      shortened.erase(shortened.begin());
    }
    for (size_t i = 0; i < answers.size(); ++i) {
      // A smaller seed is no simpler than a larger one.
      if (answers[i] == 0 || label.ends_with(" seed")) continue;
      for (const uint64_t answer : std::set<uint64_t>{0, answers[i] / 2, answers[i] - 1})
        lower(label, i, answer);
    }
  }
  return tapes;
}

Case shrink(const CaseId& id, GeneratedCase failing, const Profile& profile,
            const std::function<Trial(const Case&)>& attempt) {
  Shrinker shrinker(std::move(failing.test), profile, attempt);
  if (id.theme == Theme::large || id.theme == Theme::tails || id.theme == Theme::typical) {
    // Few bugs need the size, and the same answers give a small case with the same attributes.
    CaseId small = id;
    small.theme = Theme::basic;
    if (shrinker.try_choices(small, failing.tape)) {
      shrinker.simplify_choices(small, failing.tape);
    } else if (id.theme != Theme::large) {
      shrinker.simplify_choices(id, failing.tape);
    }
  } else {
    shrinker.simplify_choices(id, failing.tape);
  }
  shrinker.edit_model();
  return shrinker.take();
}

Case shrink(Case failing, const Profile& profile, const std::function<Trial(const Case&)>& attempt) {
  Shrinker shrinker(std::move(failing), profile, attempt);
  shrinker.edit_model();
  return shrinker.take();
}

Case shrink_values(Case failing, const Profile& profile, const std::function<Trial(const Case&)>& attempt) {
  Shrinker shrinker(std::move(failing), profile, attempt);
  shrinker.edit_values();
  return shrinker.take();
}

}  // namespace opcert
