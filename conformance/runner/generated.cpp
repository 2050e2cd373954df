#include "conformance/runner/generated.h"

#include "reference/values/text.h"

namespace opcert {
namespace {

// Omitted ones are listed too, so that a wrong default shows as something that the failures share.
std::map<std::string, std::string> attributes_of(const GraphNode& node, const Schema& schema) {
  std::map<std::string, std::string> attributes;
  for (const AttributeSchema& attribute : schema.attributes) {
    const AttributeValue* given = node.find(attribute.name);
    attributes[attribute.name] = given != nullptr ? to_text(*given) : "(omitted)";
  }
  return attributes;
}

}  // namespace

std::optional<CaseRecord> run_generated(const CaseId& id, PortClient& port, const Standard& standard,
                                        const Claim* claim) {
  const Case test = generate_case(id, standard.profile).test;
  if (claim != nullptr && !claim->covers(id, test)) return std::nullopt;
  CaseRecord record{.id = id.text(),
                    .domain = id.schema->domain,
                    .op = id.schema->name,
                    .opset = id.opset,
                    .version = id.schema->since_version,
                    .type = id.type.name(),
                    .outcome = judge(test, port.execute(test), standard)};
  if (id.chain != nullptr) {
    record.op = id.chain->name;
    record.version = 0;
    record.subject = fmt::format("{}, {}", record.op, record.type);
    // A claim is about operators. A port that takes one node at a time may decline a graph.
    return record;
  }
  if (claim != nullptr && record.outcome.verdict == Verdict::unsupported) {
    record.outcome.cause = "declines what it claims";
    record.outcome.rule = "A port runs every valid case within its claim.";
  }
  if (!record.outcome.cause.empty() && !test.defect)
    record.attributes = attributes_of(test.model.nodes[0], *id.schema);
  return record;
}

}  // namespace opcert
