#pragma once

#include <string>
#include <vector>

#include "reference/engine/operator.h"

namespace opcert {

// What a model's outputs may be under one reading of the specification.
struct Reading {
  ExpectedValues outputs;
  Disputes taken;
  Disputes met;
  // As in Evaluation.
  std::string unfair;
  std::string refusable;
};

// Throws InvalidModel or NoExpectation, naming the node.
Reading evaluate(const Model& model, const Values& inputs, const Profile& profile = {}, Disputes taken = {});

// What the reference gives as a port. No bound can keep it from an answer.
Values evaluate_nominally(const Model& model, const Values& inputs);

// The same under every other combination of readings that makes a difference to this case.
std::vector<Reading> other_readings(const Model& model, const Values& inputs, const Profile& profile,
                                    const Reading& first);

}  // namespace opcert
