#include "fuzz/properties/drawn_case.h"

#include <rapidcheck.h>

#include "conformance/runner/own_files.h"
#include "conformance/settings/claim_file.h"
#include "conformance/settings/profile_file.h"
#include "conformance/shrink/shrink.h"
#include "reference/values/text.h"

namespace opcert::properties {
namespace {

rc::Seq<DrawnCase> simpler_cases(const DrawnCase& drawn) {
  return rc::seq::mapMaybe(rc::seq::fromContainer(simpler_tapes(drawn.tape)),
                           [id = drawn.id, before = drawn.tape](const Tape& tape) -> rc::Maybe<DrawnCase> {
                             Choices choices(tape);
                             auto test = draw_case(id, choices, device_profile());
                             // Tapes are ordered, so shrinking comes to an end.
                             if (!test || choices.tape() >= before || !device_claim().covers(id, *test))
                               return rc::Nothing;
                             return DrawnCase{id, choices.tape(), std::move(*test)};
                           });
}

}  // namespace

void showValue(const DrawnCase& drawn, std::ostream& out) {
  out << "drawn from " << drawn.id.text() << "\n" << to_text(drawn.test.model, drawn.test.inputs, 64);
}

rc::Gen<DrawnCase> cases_of(const Selection& selection, const std::function<bool(Theme)>& wanted) {
  const Plan plan(device_claim().within(select_schemas(selection)), Level::standard, 0);
  return [plan, wanted](rc::Random random, int) {
    CaseId id;
    GeneratedCase generated;
    do {
      do id = plan[random.next() % plan.size()];
      while (!wanted(id.theme));
      id.seed = random.next() % 1'000'000'000;
      generated = generate_case(id, device_profile());
    } while (!device_claim().covers(id, generated.test));
    return rc::shrinkable::shrinkRecur(DrawnCase{id, std::move(generated.tape), std::move(generated.test)},
                                       simpler_cases);
  };
}

rc::Gen<DrawnCase> cases_of(std::string_view ops, std::string_view opsets, std::string_view types) {
  Selection selection;
  selection.add_ops(ops);
  if (!opsets.empty()) selection.add_opsets(opsets);
  if (!types.empty()) selection.add_types(types);
  return cases_of(selection, [](Theme theme) { return theme != Theme::invalid && theme != Theme::large; });
}

PortClient& device() {
  static PortClient client(own_port("device"));
  return client;
}

const Claim& device_claim() {
  static const Claim claim = read_claim(OPCERT_DEVICE_CLAIM);
  return claim;
}

const Profile& device_profile() {
  static const Profile profile = parse_profile(device().identity().profile, "the device");
  return profile;
}

}  // namespace opcert::properties
