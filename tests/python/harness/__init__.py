"""What the tests share. Nothing here imports PyTorch, so child processes start quickly."""
