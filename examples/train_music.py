"""Trains a small music transformer on the demo's tunes, under torchrun. docs/training.md shows how to run it."""

import argparse
import os
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn

from melisma import TensorStream

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("settings", help="the file that `melisma demo --keep` names")
parser.add_argument("--epochs", type=int, default=4)
parser.add_argument("--checkpoint", type=Path, help="written after each step, and resumed from if it exists")
parser.add_argument("--init-method", default="env://", help="how the ranks find each other")
args = parser.parse_args()


class MusicTransformer(nn.Module):
    """Adds up the embeddings of a note's columns, and predicts each column of the next note."""

    def __init__(self, vocab_sizes, length, width=64):
        super().__init__()
        self.columns = nn.ModuleList(nn.Embedding(size, width) for size in vocab_sizes)
        self.places = nn.Parameter(torch.zeros(length, width))
        self.layers = nn.TransformerEncoder(nn.TransformerEncoderLayer(width, 4, 128, batch_first=True), 2)
        self.heads = nn.ModuleList(nn.Linear(width, size) for size in vocab_sizes)

    def forward(self, x):
        steps = self.places + sum(column(x[..., i]) for i, column in enumerate(self.columns))
        causal = nn.Transformer.generate_square_subsequent_mask(x.shape[1], x.device)
        steps = self.layers(steps, causal, is_causal=True)
        return [head(steps) for head in self.heads]


dist.init_process_group(
    "gloo", args.init_method, rank=int(os.environ["RANK"]), world_size=int(os.environ["WORLD_SIZE"])
)
torch.manual_seed(0)
stream = TensorStream.from_config(args.settings, "tunes")
manifest = stream.manifest
model = nn.parallel.DistributedDataParallel(MusicTransformer(manifest["vocab_sizes"], manifest["input_length"]))
optimizer = torch.optim.Adam(model.parameters(), lr=0.003)

first_epoch = 0
if args.checkpoint and args.checkpoint.exists():
    saved = torch.load(args.checkpoint)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    stream.load_state_dict(saved["stream"])
    first_epoch = saved["stream"]["epoch"]

for epoch in range(first_epoch, args.epochs):
    stream.set_epoch(epoch)
    losses = []
    for batch in stream:
        batch = batch.expanded().to("cpu")
        real = batch["target_mask"].bool()
        columns = zip(model(batch["x"]), batch["y"].unbind(-1), strict=True)
        loss = torch.stack([nn.functional.cross_entropy(scores[real], y[real]) for scores, y in columns]).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
        if args.checkpoint and dist.get_rank() == 0:
            partial = args.checkpoint.with_suffix(".partial")
            torch.save(
                {"model": model.state_dict(), "optimizer": optimizer.state_dict(), "stream": batch.state}, partial
            )
            partial.replace(args.checkpoint)
    if losses and dist.get_rank() == 0:
        print(f"epoch {epoch}: loss {sum(losses) / len(losses):.3f}")

dist.destroy_process_group()
