#include "conformance/cli/certify_model.h"

#include <charconv>

#include "conformance/cli/session.h"
#include "conformance/report/identity.h"
#include "conformance/runner/reproducing.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

using Distinct = ModelNodes::Distinct;

std::vector<const Distinct*> selected_nodes(const ModelNodes& nodes, const Selection& selection) {
  std::vector<const Distinct*> selected;
  for (const Distinct& distinct : nodes.distinct()) {
    const GraphNode& node = *distinct.node;
    const int64_t opset = nodes.model().opset(node.domain);
    if (selection.has_op(node.domain, node.op_type) && selection.has_opset(opset) &&
        selection.has_type(schema_in_force(node.domain, node.op_type, opset),
                           distinct.type.value_or(CellType{})))
      selected.push_back(&distinct);
  }
  return selected;
}

CaseRecord run_node(const ModelNodes& nodes, const Distinct& distinct, PortClient& port,
                    const Standard& standard) {
  const GraphNode& node = *distinct.node;
  CaseRecord record{.id = distinct.name,
                    .domain = node.domain,
                    .op = node.op_type,
                    .opset = nodes.model().opset(node.domain),
                    .type = distinct.type ? distinct.type->name() : "",
                    .subject = distinct.name,
                    .same_nodes = distinct.same_nodes};
  const auto not_judged = [&](std::string_view why, const std::exception& error) {
    record.outcome = {.verdict = Verdict::inconclusive,
                      .message = printable(fmt::format("{}: {}", why, error.what()))};
  };
  try {
    const Case test = nodes.make_case(distinct, standard.profile);
    record.outcome = judge(test, port.execute(test), standard);
  } catch (const NoExpectation& error) {
    not_judged("not judged", error);
  } catch (const InvalidModel& error) {
    not_judged("not judged, since it is invalid, at least on drawn inputs", error);
  }
  if (record.outcome.verdict == Verdict::unsupported) {
    record.outcome.cause = "declines a node of the model";
    record.outcome.rule = "A model runs only if all of its nodes do.";
  }
  return record;
}

}  // namespace

DimValues dims_of(const Options& options) {
  DimValues dims;
  for (const std::string& given : options.dims) {
    const size_t equals = given.rfind('=');
    const std::string_view number = trimmed(std::string_view(given).substr(equals + 1));
    int32_t length = -1;
    const char* end = std::from_chars(number.begin(), number.end(), length).ptr;
    if (equals == std::string::npos || end != number.end() || length < 0)
      raise<InputError>("--dim takes NAME=LENGTH, such as batch=1, not '{}'", given);
    if (!dims.emplace(trimmed(std::string_view(given).substr(0, equals)), length).second)
      raise<InputError>("--dim gives '{}' twice", given.substr(0, equals));
  }
  return dims;
}

int certify_model(const Options& options) {
  const Shard shard(options.shard);
  const Selection selection = selection_of(options);
  const ModelNodes nodes(options.model, dims_of(options), seed_of(options));
  const std::vector<const Distinct*> selected = selected_nodes(nodes, selection);
  const uint64_t count = shard.size_within(selected.size());
  if (count == 0)
    raise<InputError>("nothing is selected: no node of {} fits the selection", options.model.string());

  Session session(options, "certify", std::min<uint64_t>(options.jobs, count));
  session.header().seed = std::to_string(seed_of(options));
  session.header().model = options.model.string();
  session.header().model_sha256 = sha256_of_file(options.model);
  const auto review = [&](CaseRecord& record, const Summary& before, size_t job) {
    if (options.no_shrink || !deserves_reproducer(record, before.finding_like(record))) return;
    Case test = nodes.make_case(*selected[record.index], session.standard().profile);
    record.reproducer =
        Reproducing{session.port(job), session.standard(), options.out}.given(std::move(test), record);
  };
  return exit_status(session.run({
      .size = selected.size(),
      .produce =
          [&](uint64_t index, size_t job) {
            return run_node(nodes, *selected[index], session.port(job), session.standard());
          },
      .review = review,
  }));
}

}  // namespace opcert
