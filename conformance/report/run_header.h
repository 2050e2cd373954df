#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "conformance/report/waiver.h"

namespace opcert {

struct CellKey {
  std::string domain;
  std::string op;
  int64_t version = 0;
  std::string type;

  auto operator<=>(const CellKey&) const = default;
  // "Div version 14, float"
  std::string text() const;
};

// Every Nth case, from the Ith on.
class Shard {
 public:
  // "I/N", or nothing for a whole run. Throws InputError.
  explicit Shard(const std::string& text);

  uint64_t first() const { return first_; }
  uint64_t count() const { return count_; }
  uint64_t size_within(uint64_t total) const { return (total + count_ - 1 - first_) / count_; }
  uint64_t operator[](uint64_t index) const { return first_ + index * count_; }

 private:
  uint64_t first_ = 0;
  uint64_t count_ = 1;
};

// Who is judged, by what, and on which cases.
struct RunHeader {
  std::string opcert_version;
  std::string onnx_version;
  std::string command;
  // In UTC.
  std::string started;
  // Where opcert ran: several after a merge.
  std::set<std::string> machines;

  std::string port;
  std::string port_name;
  std::string port_version;
  // Empty unless the port is a library on this machine.
  std::string port_sha256;
  std::vector<std::string> port_options;
  std::string launcher;

  std::string profile_json;
  std::string profile_summary;
  // "the port", "no declaration" or a file's path.
  std::string profile_source;
  std::string accuracy;
  bool strict = false;
  std::vector<Waiver> waivers;

  // These are empty where they do not apply.
  std::string level;
  std::string seed;
  std::string shard;
  // The model whose nodes are the cases. Every one of them has to be certified.
  std::string model;
  std::string model_sha256;
  // The preload file whose entries are the claim.
  std::string preload;
  std::string preload_sha256;
  // Why, for each operator that it names and that no case runs.
  std::map<std::string, std::string> not_run;
  // The options that choose the cases or change their verdicts, beyond those above, as they were typed.
  std::map<std::string, std::string> selection;
  // Tells two lists of cases apart.
  std::string cases_sha256;

  // The selection, whether or not there are cases for it.
  std::vector<CellKey> cells;
  // For each operator, how many of its cells lie outside the selection or the claim.
  std::map<std::string, int64_t> left_out;
  // The entries of the claim, as JSON. If there are any, every cell above is claimed.
  std::vector<std::string> claims;
  // What goes before a case's id to replay it with the same port and standard.
  std::string replay_command;
};

}  // namespace opcert
