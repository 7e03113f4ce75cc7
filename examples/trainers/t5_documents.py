"""Fine-tunes T5 to translate several sentences at a time, and sends its translations back to be split again."""

import argparse

from transformers import AutoModelForSeq2SeqLM, Seq2SeqTrainingArguments

from melisma import Producer, TensorStream, Vocabulary
from melisma.huggingface import Seq2SeqTrainer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--settings", default="melisma.yaml")
parser.add_argument("--model", default="google-t5/t5-small", help="one that has the pipeline's tokenizer")
parser.add_argument("--epochs", type=float, default=3)
parser.add_argument("--out", default="runs/documents")
args = parser.parse_args()

train = TensorStream.from_config(args.settings, "documents")
validation = TensorStream.from_config(args.settings, "documents", "validation", rank=0, world_size=1)

model = AutoModelForSeq2SeqLM.from_pretrained(args.model)
options = Seq2SeqTrainingArguments(args.out, num_train_epochs=args.epochs, learning_rate=5e-4, eval_strategy="epoch")
trainer = Seq2SeqTrainer(model, options, train_dataset=train, eval_dataset=validation)
trainer.train()

if trainer.is_world_process_zero():
    vocabulary = Vocabulary.from_config(args.settings, "documents", "tgt_subwords", manifest=train.manifest)
    with Producer.from_config(args.settings, "translated") as producer:
        for batch in validation:
            inputs = batch.to(model.device).model_inputs("seq2seq")
            ids = model.eval().generate(inputs["input_ids"], attention_mask=inputs["attention_mask"], max_length=256)
            producer.send_translations(batch, [vocabulary.decode(row) for row in ids])
        producer.flush()
