#pragma once

#include <functional>
#include <string>
#include <vector>

#include "conformance/cases/case.h"

// Models at the sizes of real ones, to be timed.
namespace opcert {

enum class Size {
  usual,
  // Every length is an odd neighbour of the usual one, so that no speed rests on round numbers.
  odd,
  // Ten times the work. Too large for the reference to check.
  tenfold,
};

// A workload's model in the making. Its data is the same on every machine.
class WorkloadDraft {
 public:
  WorkloadDraft(Size size, ElementType type) : size_(size), type_(type) {}

  ElementType type() const { return type_; }

  // A length at this size.
  int64_t length(int64_t usual) const { return size_ == Size::odd ? (usual + 1) | 1 : usual; }
  // The same for the one length that carries the tenfold size.
  int64_t growing(int64_t usual) const { return size_ == Size::tenfold ? 10 * usual : length(usual); }
  int64_t batch() const { return size_ == Size::tenfold ? 10 : 1; }

  // Uniform on [lowest, highest).
  Tensor noise(ElementType type, const Shape& shape, double lowest, double highest);
  // The whole range of a pixel, or [-4, 4).
  Tensor noise(ElementType type, const Shape& shape);
  Random& random() { return random_; }

  // Each returns the name of the value.
  std::string input(Tensor tensor);
  std::string constant(Tensor tensor);
  std::string node(const std::string& op, std::vector<std::string> operands,
                   std::vector<Attribute> attributes = {});
  void output(const std::string& name, ValueType type);

  Model model;
  Values inputs;
  // For work that arithmetic limits: two for each multiply-add.
  double flops = 0;
  // How many times each byte of the inputs, and of the outputs, has to pass through memory.
  int input_passes = 1;
  int output_passes = 1;

 private:
  Size size_;
  ElementType type_;
  Random random_{1};
};

struct Workload {
  std::string_view name;
  // Or the name of a network.
  std::string_view op;
  // Of the data that it works on.
  ElementType type;
  // The model is valid at this opset of ai.onnx, and at every later one.
  int64_t first_opset;
  std::string_view description;
  std::function<void(WorkloadDraft&)> build;
  std::string_view domain = kOnnxDomain;
  // For a network, whose bounds would widen from layer to layer until they said nothing: the expectation at
  // the usual size. Null where the reference works it out.
  Expected (*stored_output)(const Profile&) = nullptr;

  bool has(Size size) const { return size != Size::odd || stored_output == nullptr; }
  // "div-uint8", "div-uint8/odd", "div-uint8/x10"
  std::string name_at(Size size) const;
  std::string description_at(Size size) const;
};

const std::vector<Workload>& all_workloads();

// A workload at one size.
struct Job {
  // As yet without an expectation, and with outputs of which only the type may be declared.
  Case test;
  double flops;
  int64_t bytes_read;
  int output_passes;
};

Job make_job(const Workload& workload, Size size, int64_t opset);

// Gives `job.test` its expectation, which takes the reference seconds.
void add_expectation(Job& job, const Workload& workload, const Profile& profile);

// What has to be read and written, with these outputs.
int64_t bytes_moved(const Job& job, int64_t output_bytes);

int64_t byte_count(const Values& values);

}  // namespace opcert
