"""Tiny runs under each trainer, which record what they see. As a script, it is one of two ranks that make them all."""

import json
import os
import sys
from pathlib import Path

import lightning
import torch
import transformers
from accelerate import Accelerator, DataLoaderConfiguration
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader

from melisma import TensorStream
from melisma.huggingface import Trainer
from melisma.lightning import DataModule

EPOCHS = 3
ACCUMULATION = 2
# The rows of a batch in feeds whose validation does not go round two ranks: one can be cut up, and one cannot.
FEEDS = {"odd": 3, "single": 1}


def gpt2(manifest, **options):
    torch.manual_seed(0)
    shape = {"n_positions": manifest["window"] + 1, "n_embd": 8, "n_layer": 1, "n_head": 2, "initializer_range": 0.5}
    ids = {"vocab_size": manifest["vocab_size"], "bos_token_id": None, "eos_token_id": None}
    return transformers.GPT2LMHeadModel(transformers.GPT2Config(**shape | ids | options))


def t5():
    torch.manual_seed(0)
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 2}
    return transformers.T5ForConditionalGeneration(
        transformers.T5Config(vocab_size=66, decoder_start_token_id=0, **sizes)
    )


def weights(model):
    return torch.cat([each.detach().ravel() for each in model.parameters()]).tolist()


def arguments(folder, kind=transformers.TrainingArguments, **options):
    usual = {"num_train_epochs": EPOCHS, "gradient_accumulation_steps": ACCUMULATION, "learning_rate": 0.01}
    return kind(folder, use_cpu=True, disable_tqdm=True, **usual | options)


class Stop(transformers.TrainerCallback):
    def __init__(self, step):
        self.step = step

    def on_step_end(self, args, state, control, **_):
        if state.global_step == self.step:
            control.should_training_stop = control.should_save = True


def under_trainer(train, validation, folder, resume=None, stop=None, **options):
    model, seen = gpt2(train.manifest), []
    model.register_forward_pre_hook(
        lambda model, _, inputs: seen.append(inputs["input_ids"].tolist()) if model.training else None, with_kwargs=True
    )
    trainer = Trainer(model, arguments(folder, **options), None, train, validation, callbacks=[Stop(stop)])
    trainer.train(resume)
    return trainer, {"seen": seen, "weights": weights(model), "steps": trainer.state.global_step}


class Module(lightning.LightningModule):
    def __init__(self, manifest, stop):
        super().__init__()
        self.model, self.stop = gpt2(manifest), stop
        self.seen, self.validated = [], []

    def training_step(self, batch):
        self.seen.append(batch["tokens"].tolist())
        if len(self.seen) == self.stop:
            self.trainer.should_stop = True
        return self.model(**batch.model_inputs("causal-lm", dtype=self.model.dtype)).loss

    def on_validation_start(self):
        self.validated.clear()

    def validation_step(self, batch):
        self.validated += batch["tokens"].tolist()
        self.log("length", batch["length"].double().mean(), batch_size=float(batch.rows), sync_dist=True)

    def configure_optimizers(self):
        optimizer = torch.optim.AdamW(self.parameters(), 0.01)
        steps = self.trainer.estimated_stepping_batches
        scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, steps)
        return [optimizer], [{"scheduler": scheduler, "interval": "step"}]


def under_lightning(train, validation, folder, resume=None, stop=None, saving=None, data=None, **options):
    module = Module(train.manifest, stop)
    checkpoints = ModelCheckpoint(folder, "{step}", save_top_k=-1, **saving or {})
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    usual = {"accelerator": "cpu", "max_epochs": EPOCHS, "accumulate_grad_batches": ACCUMULATION}
    trainer = lightning.Trainer(callbacks=[checkpoints], **quiet | usual | options)
    trainer.fit(module, data or DataModule(train, validation), ckpt_path=resume)
    result = {"seen": module.seen, "weights": weights(module), "steps": trainer.global_step}
    return trainer, result


def refusal(stream, **options):
    accelerator = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(**options))
    try:
        next(iter(accelerator.prepare(DataLoader(stream, batch_size=1, collate_fn=lambda batches: dict(batches[0])))))
    except ValueError as error:
        return str(error)


def evaluation(trainer, stream):
    trainer.preprocess_logits_for_metrics = lambda logits, _: logits.argmax(-1)
    output = trainer.predict(stream)
    return {"labels": output.label_ids.tolist(), "predictions": output.predictions.tolist(), **output.metrics}


def one_rank(settings, folder):
    # As in a user's script, these are made before there is a process group.
    train, validation = (TensorStream.from_config(settings, "verses", split) for split in ("train", "validation"))
    others = [
        TensorStream.from_config(settings, "verses", "validation", feed=feed, settings={"batch": {"rows": rows}})
        for feed, rows in FEEDS.items()
    ]
    results = {}

    trainer, results["trainer"] = under_trainer(train, validation, folder / "whole", eval_strategy="epoch")
    _, results["trainer stopped"] = under_trainer(train, validation, folder / "parts", stop=4)
    torch.distributed.barrier()
    _, results["trainer resumed"] = under_trainer(train, validation, folder / "parts", resume=True)
    trainer.model.load_state_dict(gpt2(train.manifest).state_dict())
    results["evaluations"] = [evaluation(trainer, stream) for stream in (validation, *others)]

    bare = TensorStream.from_config(settings, "verses")
    results["refusals"] = [refusal(bare), refusal(bare, dispatch_batches=False)]

    def light(name, feed, validation, **options):
        trainer, results[name] = under_lightning(train, validation, folder / feed, devices=2, strategy="ddp", **options)
        results[f"validated {feed}"] = trainer.lightning_module.validated, trainer.callback_metrics["length"].item()
        return trainer.checkpoint_callback.best_model_path

    light("lightning", "default", validation)
    last = light("lightning stopped", "odd", others[0], stop=9)
    light("lightning resumed", "single", others[1], resume=last)
    results["checkpoints"] = str(folder / "parts/checkpoint-4"), last
    (folder / f"{os.environ['RANK']}.json").write_text(json.dumps(results))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    one_rank(sys.argv[1], Path(sys.argv[2]))
