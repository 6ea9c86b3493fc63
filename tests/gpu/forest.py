"""A random forest in plain PyTorch, which predicts one level of every tree at a time."""

import torch

# gpu-check turns this on in the head.
HANDLES_MISSING = False


class Forest:
    """Complete trees. Slot 1 is a tree's root, and the children of slot n are 2n and 2n + 1."""

    def __init__(self, trees: int, depth: int, columns: int, device: str) -> None:
        slots = 2 << depth
        self.depth = depth
        self.starts = (torch.arange(trees) * slots).to(device)
        self.columns = torch.randint(columns, (trees * slots,)).to(device)
        self.thresholds = torch.rand(trees * slots).to(device)
        self.missing_goes_right = (torch.rand(trees * slots) < 0.5).to(device)
        self.leaves = torch.rand(trees * slots).to(device)

    def predict(self, samples: torch.Tensor) -> torch.Tensor:
        slots = torch.ones(len(samples), len(self.starts), dtype=torch.long, device=samples.device)
        for _ in range(self.depth):
            nodes = self.starts + slots
            values = samples.gather(1, self.columns[nodes])
            goes_right = values >= self.thresholds[nodes]
            if HANDLES_MISSING:
                goes_right = torch.where(values.isnan(), self.missing_goes_right[nodes], goes_right)
            slots = 2 * slots + goes_right
        return self.leaves[self.starts + slots].sum(dim=1)
