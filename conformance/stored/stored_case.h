#pragma once

#include <filesystem>

#include "conformance/cases/case.h"

// Cases in ONNX's backend-test layout: a model, and test_data_set_N folders of input_N.pb and output_N.pb.
namespace opcert {

struct Tolerances {
  std::optional<double> rtol;
  std::optional<double> atol;
};

struct StoredCase {
  struct DataSet {
    std::string name;
    // Its expectation is the stored outputs, unless the case is a reproducer.
    Case test;
  };

  std::vector<DataSet> data_sets;
  // From the case's data.json or config.txt.
  Tolerances tolerances;
  // opcert saved it, and it is judged as the generated case was: by the reference.
  bool is_reproducer = false;
};

// The case folders in and below each root, sorted. Throws InputError for a root that has none.
std::vector<std::filesystem::path> find_case_folders(const std::vector<std::filesystem::path>& roots);

// These throw InputError, naming the file.
Model load_case_model(const std::filesystem::path& folder);
StoredCase load_stored_case(const std::filesystem::path& folder, const Profile& profile);

}  // namespace opcert
