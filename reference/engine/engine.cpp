#include "reference/engine/engine.h"

#include "reference/engine/frame.h"

namespace opcert {

Reading evaluate(const Model& model, const Values& inputs, const Profile& profile, Disputes taken) {
  Evaluation evaluation{.profile = profile, .taken = std::move(taken)};
  return {.outputs = Frame(model, evaluation).run(model, expect_exactly(inputs)),
          .taken = evaluation.taken,
          .met = evaluation.met,
          .unfair = evaluation.unfair,
          .refusable = evaluation.refusable};
}

Values evaluate_nominally(const Model& model, const Values& inputs) {
  const Profile profile;
  Evaluation evaluation{.profile = profile, .nominal = true};
  return nominal_values(Frame(model, evaluation).run(model, expect_exactly(inputs)));
}

std::vector<Reading> other_readings(const Model& model, const Values& inputs, const Profile& profile,
                                    const Reading& first) {
  std::vector<Reading> readings;
  std::set<Disputes> tried{first.taken};
  // One reading can bring up a dispute that another never meets, so each is followed up in turn.
  for (size_t next = 0; next <= readings.size(); ++next) {
    const Disputes taken = next == 0 ? first.taken : readings[next - 1].taken;
    for (const std::string_view dispute : Disputes(next == 0 ? first.met : readings[next - 1].met)) {
      Disputes more = taken;
      more.insert(dispute);
      if (!tried.insert(more).second) continue;
      try {
        readings.push_back(evaluate(model, inputs, profile, more));
      } catch (const InvalidModel&) {
        continue;  // A later node does not fit this reading, so a port cannot have followed it.
      } catch (const NoExpectation&) {
        continue;
      }
    }
  }
  return readings;
}

}  // namespace opcert
