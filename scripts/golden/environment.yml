# The oracles behind data/golden, and the peer of scripts/bench-pytorch. Nothing else needs them.
name: opcert-oracles
channels:
  - conda-forge
dependencies:
  - python=3.11
  - onnx=1.22
  - onnxruntime=1.26.0=*cpu
  - pytorch-cpu
  - torchvision=*=cpu*
  - mpmath
