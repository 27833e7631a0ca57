"""The two frozen encoders of the default install, for texts and for images, on ONNX Runtime in 8 bits."""
