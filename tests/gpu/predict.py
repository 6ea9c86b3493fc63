"""The benchmark, which is the same on both sides and knows nothing of benchgate."""

import torch
from forest import Forest


def main(device: str) -> None:
    torch.manual_seed(1)
    forest = Forest(trees=100, depth=8, columns=28, device=device)
    samples = torch.rand(32768, 28).to(device)
    # Reading a result waits for the GPU, so no work is left at exit.
    print(sum(forest.predict(samples).sum().item() for _ in range(10)))


if __name__ == "__main__":
    main("cuda")
