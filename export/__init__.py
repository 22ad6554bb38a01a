"""From run folders to a bundle: ONNX graphs, checked against PyTorch, and calibrated."""
