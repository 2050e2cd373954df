opcert_library(opcert_reference
  FOLDERS values accuracy engine ops
  PUBLIC fmt::fmt
  PRIVATE ONNX::onnx ONNX::onnx_proto protobuf::libprotobuf re2::re2 ${UTF8PROC_LIBRARY} ${LEPTONICA_LIBRARY})

opcert_unit_tests(reference FOLDERS . LIBRARIES opcert_reference)
