#include "conformance/cli/session.h"
#include "conformance/settings/profile_file.h"
#include "conformance/stored/exported.h"

namespace opcert {

int export_command(const Options& options) {
  const Profile profile = options.profile.empty() ? Profile{} : read_profile(options.profile);
  const Selection selection = selection_of(options);
  const Plan plan(select_schemas(selection), level_of(options), seed_of(options),
                  chains_of(options, selection));
  const Shard shard(options.shard);
  const uint64_t count = shard.size_within(plan.size());
  if (count == 0)
    raise<InputError>("nothing is selected: no case has such an operator, opset and type (see opcert list)");

  const auto produce = [&](uint64_t index, size_t) -> std::optional<CaseRecord> {
    if (index >= count) return std::nullopt;
    const CaseId id = plan[shard[index]];
    CaseRecord record{.id = id.text()};
    // ONNX's own runner takes only folders whose names start so.
    record.outcome.message =
        export_case(options.out / ("test_" + record.id), generate_case(id, profile).test, profile);
    return record;
  };
  uint64_t written = 0;
  std::map<std::string, uint64_t> left_out;
  run_in_order(options.jobs, produce, [&](const CaseRecord& record, size_t) {
    ++(record.outcome.message.empty() ? written : left_out[record.outcome.message]);
  });
  for (const auto& [reason, cases] : left_out) fmt::print("{} left out: {}\n", cases, reason);
  fmt::print("{} written, {} left out\n", written, count - written);
  return written > 0 ? 0 : 1;
}

}  // namespace opcert
