opcert_library(opcert_reference
  FOLDERS values accuracy engine ops
  PUBLIC fmt::fmt
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf)

opcert_unit_tests(reference FOLDERS . LIBRARIES opcert_reference)
