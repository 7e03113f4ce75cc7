"""One rank of a real DDP run. Each step's backward pass waits for the other rank, so uneven shares would hang."""

import json
import os
import sys
from pathlib import Path

import torch
import torch.distributed as dist

from melisma import TensorStream, _status

settings, folder, _, init_method = sys.argv[1:]
dist.init_process_group("gloo", init_method, rank=int(os.environ["RANK"]), world_size=2)
if dist.get_rank() == 1:
    # As if the latest flush had completed between the two ranks' looks at the status topic.
    flushes = _status.Status.flushes
    _status.Status.flushes = lambda *arguments: flushes(*arguments)[:-1]

stream = TensorStream.from_config(settings, "steps")
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Embedding(stream.manifest["vocab_size"], 2))
seen = []
for batch in torch.utils.data.DataLoader(stream, batch_size=None, num_workers=2):
    model(batch.to("cpu")["x"]).sum().backward()
    seen.append([batch.partition, batch.sequence])
Path(folder, f"{dist.get_rank()}.json").write_text(json.dumps({"seen": seen, "state": batch.state}))
dist.destroy_process_group()
