"""Trains the ONNX models: `make models`. Needs PyTorch, and is not shipped."""
