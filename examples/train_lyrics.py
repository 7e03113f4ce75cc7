"""Trains a next-word model on the demo's songs, and then writes a verse. docs/training.md shows how to run it."""

import argparse

import torch
from torch import nn

from melisma import TensorStream, Vocabulary

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("settings", help="the file that `melisma demo --keep` names")
parser.add_argument("--epochs", type=int, default=8)
parser.add_argument("--prompt", default="the river runs down to the sea the")
args = parser.parse_args()


class NextWord(nn.Module):
    def __init__(self, words):
        super().__init__()
        self.embedding = nn.Embedding(words, 64)
        self.lstm = nn.LSTM(64, 128, batch_first=True)
        self.output = nn.Linear(128, words)

    def forward(self, ids):
        return self.output(self.lstm(self.embedding(ids))[0][:, -1])


torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
stream = TensorStream.from_config(args.settings, "songs")
manifest = stream.manifest
model = NextWord(manifest["vocab_size"]).to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=0.01)

for epoch in range(args.epochs):
    stream.set_epoch(epoch)
    losses = []
    for batch in stream:
        batch = batch.to(device)
        loss = nn.functional.cross_entropy(model(batch["x"].squeeze(-1)), batch["y"])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    print(f"epoch {epoch}: loss {sum(losses) / len(losses):.3f}")

vocabulary = Vocabulary.from_config(args.settings, "songs")
ids = vocabulary.encode(args.prompt)
with torch.no_grad():
    while len(ids) < 32:
        scores = model(torch.tensor([ids[-manifest["window"] :]], device=device))
        ids.append(torch.multinomial((scores / 0.7).softmax(-1), 1).item())
for start in range(0, len(ids), 8):
    print(vocabulary.decode(ids[start : start + 8]))
