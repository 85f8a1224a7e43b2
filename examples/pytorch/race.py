import torch

x, side = torch.ones(4, device="npu"), torch.npu.Stream()
side.wait_stream(torch.npu.current_stream())
with torch.npu.stream(side):
    x.mul_(2)
# Something is missing here.
print((x + 1).tolist())
