"""Runs a module that has the onnx.backend interface as a port."""
