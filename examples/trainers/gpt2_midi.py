"""Trains a small GPT-2 on MIDI files under Trainer, and writes the ids of a new tune for `melisma decode`."""

import argparse
from pathlib import Path

import torch
from transformers import GPT2Config, GPT2LMHeadModel, TrainingArguments

from melisma import TensorStream
from melisma.huggingface import Trainer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--settings", default="melisma.yaml")
parser.add_argument("--epochs", type=float, default=30)
parser.add_argument("--width", type=int, default=128)
parser.add_argument("--out", type=Path, default=Path("runs/midi"))
args = parser.parse_args()

train = TensorStream.from_config(args.settings, "midi")
validation = TensorStream.from_config(args.settings, "midi", "validation")
(size,), length = train.manifest["vocab_sizes"], train.manifest["input_length"] + 1
start, end = train.manifest["sos_id"], train.manifest["eos_id"]

torch.manual_seed(0)
shape = {"n_positions": length, "n_embd": args.width, "n_layer": 2, "n_head": 4}
model = GPT2LMHeadModel(GPT2Config(vocab_size=size, bos_token_id=start, eos_token_id=end, **shape))
options = TrainingArguments(args.out, num_train_epochs=args.epochs, learning_rate=3e-3, eval_strategy="epoch")
trainer = Trainer(model, options, train_dataset=train, eval_dataset=validation)
trainer.train()

if trainer.is_world_process_zero():
    prompt = torch.tensor([[start]], device=model.device)
    (tune,) = model.eval().generate(prompt, max_length=length, min_length=length // 2, do_sample=True, top_k=10)
    (args.out / "tune.txt").write_text(f"{tune.tolist()}\n")
