# What building and testing opcert needs. Linters and oracles have environments of their own.
name: opcert
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=14
  - cmake>=3.28
  - ninja
  - ccache
  - libonnx=1.22
  - fmt
  - cli11
  - nlohmann_json
  - indicators
  - libhwy=1.4
  - openssl
  - re2
  - libutf8proc
  - leptonica
  - onnxruntime-cpp=1.24.2=*cpu
  - gtest
  - rapidcheck
  - benchmark
  # The end-to-end tests. This release of the package also carries ONNX's own test cases.
  - python=3.11
  - onnx=1.22
  - pytest
  - jsonschema
