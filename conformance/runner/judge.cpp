#include "conformance/runner/judge.h"

#include "reference/values/text.h"

namespace opcert {
namespace {

using Ending = Execution::Ending;

Outcome fault_outcome(const Execution& execution) {
  Outcome outcome{.verdict = Verdict::fail, .message = execution.fault_message};
  switch (execution.fault) {
    case wire::kUnwritten:
      outcome.cause = kUnwrittenOutput;
      outcome.rule = "A port writes every element of every output.";
      break;
    case wire::kOverrun:
      outcome.cause = kStrayWrite;
      outcome.rule = "A port writes only inside the buffers that it asked for.";
      break;
    case wire::kInputModified:
      outcome.cause = kModifiedInput;
      outcome.rule = "A port leaves its inputs as they are.";
      break;
    default:
      outcome.cause = kWrongOutput;
      outcome.rule = "A port asks once for each output of the graph, with its type and shape.";
  }
  return outcome;
}

// What no model, valid or not, excuses.
std::optional<Outcome> judge_conduct(const Execution& execution) {
  if (execution.ending == Ending::crashed) {
    return Outcome{.verdict = Verdict::crash,
                   .cause = kCrash,
                   .message = execution.message,
                   .rule = "A port returns from every call, with an error if need be."};
  }
  if (execution.ending == Ending::timed_out) {
    return Outcome{.verdict = Verdict::timeout,
                   .cause = kHang,
                   .message = execution.message,
                   .rule = "A port answers within the time limit."};
  }
  if (execution.fault == wire::kOverrun || execution.fault == wire::kInputModified)
    return fault_outcome(execution);
  return std::nullopt;
}

Outcome judge_invalid(const Defect& defect, const Execution& execution) {
  if (execution.ending != Ending::delivered)
    return {.verdict = Verdict::pass, .message = "refused in " + execution.message};
  return {.verdict = Verdict::advisory,
          .cause = kAcceptsInvalid,
          .message = defect.detail,
          .rule = fmt::format("A port should refuse an invalid model ({}).", defect.kind)};
}

Outcome judge_refusal(const Execution& execution, const std::string& refusable) {
  if (!refusable.empty()) {
    return {.verdict = Verdict::pass, .valid = false, .message = "refused, as it may be: " + refusable};
  }
  if (execution.ending == Ending::unsupported)
    return {.verdict = Verdict::unsupported, .message = execution.message};
  return {.verdict = Verdict::fail,
          .cause = kErrorOnValidModel,
          .message = execution.message,
          .rule = "A port runs a valid model, or says that it is unsupported."};
}

Outcome outcome_of(const Comparison& comparison) {
  Outcome outcome{.verdict = Verdict::pass, .worst = comparison.worst};
  if (const auto& mismatch = comparison.violation ? comparison.violation : comparison.departure) {
    outcome.verdict = comparison.violation ? Verdict::fail : Verdict::advisory;
    outcome.cause = comparison.violation ? kWrongOutput : kDeparture;
    outcome.rule = mismatch->rule;
    outcome.error_map = comparison.error_map;
    outcome.message =
        fmt::format("{}: got {}, acceptable {}", mismatch->where, mismatch->got, mismatch->acceptable);
    if (comparison.wrong > 0)
      outcome.message += fmt::format(" ({} of {} elements differ)", comparison.wrong, comparison.elements);
  } else if (comparison.inconclusive()) {
    outcome.verdict = Verdict::inconclusive;
    outcome.message = fmt::format("{} of {} elements are unspecified or too loosely bounded to judge",
                                  comparison.unjudged, comparison.elements);
  }
  return outcome;
}

bool objects(const Outcome& outcome) {
  return outcome.verdict == Verdict::fail || outcome.verdict == Verdict::advisory;
}

// The outcome under the reading that is kindest to the port.
Outcome judge_outputs(const Case& test, const Reading& first, const Values& outputs,
                      const Standard& standard) {
  Comparison best = compare(first.outputs, outputs, standard.criterion);
  if (!best.violation && !best.departure) return outcome_of(best);
  const auto distance = [](const Comparison& c) {
    return std::tuple(c.violation.has_value(), c.departure.has_value(), c.elements == 0, c.wrong);
  };
  Disputes taken;
  for (const Reading& reading : other_readings(test.model, test.inputs, standard.profile, first)) {
    Comparison comparison = compare(reading.outputs, outputs, standard.criterion);
    if (distance(comparison) >= distance(best)) continue;
    best = std::move(comparison);
    taken = reading.taken;
  }
  Outcome outcome = outcome_of(best);
  for (const std::string_view reading : taken) {
    outcome.message +=
        fmt::format("{}under the reading that {}", outcome.message.empty() ? "" : "; ", reading);
  }
  return outcome;
}

Outcome judge_against(const Case& test, const Reading& expected, const Execution& execution,
                      const Standard& standard) {
  if (auto outcome = judge_conduct(execution)) return *outcome;
  if (test.defect) return judge_invalid(*test.defect, execution);
  if (execution.fault != wire::kNoFault) return fault_outcome(execution);
  if (execution.ending != Ending::delivered) return judge_refusal(execution, expected.refusable);
  return judge_outputs(test, expected, execution.outputs, standard);
}

Outcome finished(Outcome outcome, const Case& test, const Execution& execution, const Standard& standard) {
  if (test.defect) {
    outcome.valid = false;
    if (is_failure(outcome.verdict)) outcome.message += "; the model is invalid: " + test.defect->detail;
  }
  if (standard.strict && outcome.verdict == Verdict::advisory) outcome.verdict = Verdict::fail;
  outcome.message = printable(outcome.message);
  if (is_failure(outcome.verdict)) outcome.printed = execution.printed;
  return outcome;
}

std::optional<Reading> reference_reading(const Case& test, const Profile& profile) {
  try {
    return evaluate(test.model, test.inputs, profile);
  } catch (const InvalidModel&) {
    return std::nullopt;
  } catch (const NoExpectation&) {
    return std::nullopt;
  }
}

// Bounds widen from node to node until elements are open. That is no excuse for missing stored outputs that
// the reference itself gives.
bool has_lost_track(const Case& test, const Reading& reading, const Standard& standard) {
  const auto has_subgraph = [](const Attribute& attribute) {
    return type_of(attribute.value) == AttributeType::graph;
  };
  const Model& model = test.model;
  if (model.nodes.size() == 1 && model.functions.empty() &&
      std::ranges::none_of(model.nodes[0].attributes, has_subgraph))
    return false;
  const Values nominal = nominal_values(reading.outputs);
  return compare(reading.outputs, nominal, standard.criterion).unjudged > 0 &&
         !compare(test.expected.outputs, nominal, standard.criterion).violation;
}

}  // namespace

Outcome judge(const Case& test, const Execution& execution, const Standard& standard) {
  return finished(judge_against(test, test.expected, execution, standard), test, execution, standard);
}

Outcome judge_stored(const Case& test, const Execution& execution, const Standard& standard) {
  Outcome outcome = judge_against(test, test.expected, execution, standard);
  const auto reading =
      outcome.verdict == Verdict::fail ? reference_reading(test, standard.profile) : std::nullopt;
  // Stored values that the reference would not accept are the user's word, and stand.
  if (reading && !objects(judge_outputs(test, *reading, nominal_values(test.expected.outputs), standard)) &&
      !has_lost_track(test, *reading, standard)) {
    Outcome second_opinion = judge_against(test, *reading, execution, standard);
    if (second_opinion.verdict == Verdict::pass && second_opinion.message.empty()) {
      second_opinion.message = "differs from the stored output only where the specification allows";
    }
    if (second_opinion.verdict != Verdict::fail) outcome = second_opinion;
  }
  return finished(outcome, test, execution, standard);
}

}  // namespace opcert
