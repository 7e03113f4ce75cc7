"""Fine-tunes a part-of-speech tagger under Lightning, and sends its tags back to be written as CoNLL-U."""

import argparse

import lightning
import torch
from transformers import AutoModelForTokenClassification

from melisma import Producer, TensorStream
from melisma.lightning import DataModule

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--settings", default="melisma.yaml")
parser.add_argument("--model", default="google-bert/bert-base-multilingual-cased", help="one with the same tokenizer")
parser.add_argument("--epochs", type=int, default=3)
parser.add_argument("--out", default="runs/treebank")
args = parser.parse_args()


class Tagger(lightning.LightningModule):
    def __init__(self, tags):
        super().__init__()
        self.model = AutoModelForTokenClassification.from_pretrained(args.model, num_labels=tags).train()

    def forward(self, batch):
        return self.model(**batch.model_inputs("token-classification", labels="upos"))

    def training_step(self, batch):
        return self(batch).loss

    def validation_step(self, batch):
        hits = (batch.per_word(self(batch).logits).argmax(-1) == batch["upos"])[batch["upos"] >= 0]
        words = float(len(hits))
        self.log("accuracy", hits.sum() / max(words, 1), batch_size=words, sync_dist=True, prog_bar=True)

    def predict_step(self, batch):
        # The scorer needs a tree even to score tags, so the treebank's own heads go back too.
        producer.send_predictions(batch, upos=batch.per_word(self(batch).logits).argmax(-1), head=batch["head"])

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), lr=1e-4)


train = TensorStream.from_config(args.settings, "treebank")
data = DataModule(train, TensorStream.from_config(args.settings, "treebank", "validation"))
tagger = Tagger(train.manifest["labels"]["upos"])

trainer = lightning.Trainer(max_epochs=args.epochs, default_root_dir=args.out)
trainer.fit(tagger, data)
accuracy = trainer.callback_metrics["accuracy"]
trainer.print(f"Accuracy: {accuracy:.1%}")
with Producer.from_config(args.settings, "tagged") as producer:
    trainer.predict(tagger, data, return_predictions=False)
    producer.flush()
