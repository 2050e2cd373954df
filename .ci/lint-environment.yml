# The linters, and the compiler of the sanitizer and libFuzzer build.
name: opcert-lint
channels:
  - conda-forge
dependencies:
  - clang-tools=22
  - clangxx=22
  - compiler-rt=22
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
