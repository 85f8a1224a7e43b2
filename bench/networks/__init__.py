"""Layers and whole models through torch-npu, beside PyTorch's CPU device."""
