#pragma once

#include <optional>
#include <string>

#include "conformance/cases/case_id.h"
#include "reference/engine/engine.h"

namespace opcert {

// Why a model is invalid.
struct Defect {
  std::string kind;
  std::string detail;
};

// A model with its inputs, and what may come of it.
struct Case {
  Model model;
  std::string serialized;
  Values inputs;
  // An invalid case has the first, and a valid one has the second.
  std::optional<Defect> defect;
  Reading expected;

  // Of the inputs, the initializers and the expected outputs.
  int64_t element_count() const;
};

// Declares the model's inputs and outputs, and works out the expectation. Throws InvalidModel, or
// NoExpectation if the reference has none or finds the case unfair.
Case case_with_expectation(Model model, Values inputs, const Profile& profile);

// The same for a case of the size that generators make. Nothing in place of NoExpectation.
std::optional<Case> make_valid_case(Model model, Values inputs, const Profile& profile);

// Runs the operator's or the chain's generator once. Nothing if the choices lead to no fair case.
std::optional<Case> draw_case(const CaseId& id, Choices& choices, const Profile& profile);

struct GeneratedCase {
  Case test;
  Tape tape;
};

// The case that an id names: the first fair one among its draws. It does not depend on the profile.
GeneratedCase generate_case(const CaseId& id, const Profile& profile);

// The first of those draws, without the reference's work: it has no expectation, and may not be fair.
Case first_draw(const CaseId& id);

}  // namespace opcert
