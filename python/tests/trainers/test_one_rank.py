import itertools

import pytest
import transformers
from torch.utils.data import DataLoader

from melisma import CorpusChanged, PipelineChanged, Producer
from melisma.huggingface import Trainer
from melisma.lightning import DataModule
from trainers import training
from trainers.training import arguments, gpt2, under_lightning, under_trainer


@pytest.fixture(scope="module")
def train(studio):
    return studio.stream("verses")


@pytest.fixture(scope="module")
def trained(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    return folder, *under_trainer(train, None, folder, save_steps=1, logging_steps=1)


@pytest.fixture(scope="module")
def lit(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lit")
    return folder, *under_lightning(train, None, folder, saving={"every_n_train_steps": 1})


def test_trainer_takes_whole_epochs_and_its_schedule_ends_with_the_last(trained, epochs):
    _, trainer, whole = trained
    rates = [entry["learning_rate"] for entry in trainer.state.log_history[:-1]]

    assert whole["seen"] == [*itertools.chain(*epochs)]
    assert (whole["steps"], trainer.state.max_steps, trainer.state.epoch) == (17, 17, 3)
    assert len(rates) == 17
    assert min(rates) > 0 == trainer.lr_scheduler.get_last_lr()[0]


# The end of an epoch that a longer one follows, the middle of the last, and the very end.
@pytest.mark.parametrize(("step", "batches"), [(11, 22), (14, 28), (17, 33)])
def test_either_trainer_resumes_from_a_steps_checkpoint(train, trained, lit, tmp_path, step, batches):
    for run, (folder, _, whole), name in (
        (under_trainer, trained, f"checkpoint-{step}"),
        (under_lightning, lit, f"step={step}.ckpt"),
    ):
        _, resumed = run(train, None, tmp_path, resume=str(folder / name))
        assert resumed == {**whole, "seen": whole["seen"][batches:]}


def test_max_steps_and_part_of_an_epoch_are_counted_by_each_epochs_own_length(train, epochs, tmp_path):
    trainer, _ = under_lightning(train, None, tmp_path, max_epochs=-1, max_steps=8)
    last = trainer.checkpoint_callback.best_model_path

    assert under_lightning(train, None, tmp_path, last, max_epochs=-1, max_steps=12)[1]["seen"] == (
        epochs[1][4:] + epochs[2][:2]
    )
    assert under_trainer(train, None, tmp_path, max_steps=12)[1]["seen"] == epochs[0] + epochs[1] + epochs[2][:2]
    assert under_trainer(train, None, tmp_path, num_train_epochs=1.4)[1]["seen"] == epochs[0] + epochs[1][:4]


@pytest.mark.parametrize("follow", [False, True])
def test_a_pipeline_without_a_corpus_resumes_too(studio, tmp_path, follow):
    stream = studio.stream("live", follow=follow)
    batches = [batch["tokens"].tolist() for batch in itertools.islice(studio.stream("live", follow=follow), 6)]

    under_trainer(stream, None, tmp_path / "a", stop=1, max_steps=3)
    assert under_trainer(stream, None, tmp_path / "a", resume=True, max_steps=3)[1]["seen"] == batches[2:]
    trainer, _ = under_lightning(stream, None, tmp_path / "b", max_steps=1)
    last = trainer.checkpoint_callback.best_model_path
    assert under_lightning(stream, None, tmp_path / "b", last, max_steps=2)[1]["seen"] == batches[2:4]


def test_lightnings_short_epochs_go_on_through_a_stream_with_no_end(studio, tmp_path):
    stream = studio.stream("live", follow=True)
    _, run = under_lightning(stream, None, tmp_path, max_epochs=2, limit_train_batches=2)

    assert run["seen"] == [batch["tokens"].tolist() for batch in itertools.islice(stream, 4)]


def test_a_batch_survives_lightnings_change_of_precision(train, epochs, tmp_path):
    _, run = under_lightning(train, None, tmp_path, precision="bf16-true", max_epochs=2, limit_train_batches=2)

    assert run["seen"] == epochs[0][:2] + epochs[1][:2]


def test_a_checkpoint_that_does_not_fit_is_refused(studio, train, trained, tmp_path):
    checkpoint = trained[0] / "checkpoint-6"
    other = studio.stream("verses", feed="other", settings={"seed": 1})
    with pytest.raises(ValueError, match="feed='default', but this one has 'other'"):
        under_trainer(other, None, tmp_path, resume=str(checkpoint))

    file = checkpoint / "trainer_state.json"
    file.write_text(file.read_text().replace(train.manifest["fingerprint"], "another"))
    with pytest.raises(PipelineChanged):
        under_trainer(train, None, tmp_path, resume=str(checkpoint))

    file.write_text(file.read_text().replace("MelismaProgress", "Other"))
    with pytest.raises(ValueError, match="ignore_data_skip"):
        under_trainer(train, None, tmp_path, resume=str(checkpoint))


def grow(studio, ids, word="the"):
    with Producer.from_config(studio.settings, "growing") as producer:
        for id in ids:
            producer.send_lyrics(f"{word} {id}", id=id, split="train")


def test_a_resumed_epoch_keeps_its_corpus_and_the_next_has_what_was_added(studio, tmp_path):
    grow(studio, "abcd")
    stream = studio.stream("growing")
    _, stopped = under_trainer(stream, None, tmp_path, stop=1, num_train_epochs=2, logging_steps=1)
    grow(studio, "efgh")
    trainer, resumed = under_trainer(stream, None, tmp_path, resume=True, num_train_epochs=2, logging_steps=1)
    first, second = stopped["seen"] + resumed["seen"][:2], resumed["seen"][2:]

    assert [len({str(batch) for batch in epoch}) for epoch in (first, second)] == [4, 8]
    assert len(second) == 8
    assert all(batch in second for batch in first)
    assert trainer.state.log_history[-2]["learning_rate"] > 0


def test_an_epoch_whose_corpus_is_gone_can_be_started_again(studio, tmp_path):
    grow(studio, "abcdefgh")
    stream = studio.stream("growing")
    under_trainer(stream, None, tmp_path, num_train_epochs=1, save_steps=1)
    under_lightning(stream, None, tmp_path, max_epochs=1, saving={"every_n_train_steps": 1})
    grow(studio, "abcdefgh", "a")
    batches = [batch["tokens"].tolist() for batch in stream]
    first, lit_first = str(tmp_path / "checkpoint-1"), tmp_path / "step=1.ckpt"

    with pytest.raises(CorpusChanged, match="resume with ignore_data_skip=True"):
        under_trainer(stream, None, tmp_path, first, num_train_epochs=1)
    assert under_trainer(stream, None, tmp_path, first, num_train_epochs=1, ignore_data_skip=True)[1]["seen"] == batches
    data = DataModule(stream, restart_epoch=True)
    assert under_lightning(stream, None, tmp_path, lit_first, data=data, max_epochs=1)[1]["seen"] == batches


def test_a_data_module_starts_afresh_with_another_trainer(train, epochs, tmp_path):
    data = DataModule(train)

    for _ in range(2):
        assert under_lightning(train, None, tmp_path, data=data, max_steps=1)[1]["seen"] == epochs[0][:2]


def test_metrics_can_be_computed_batch_by_batch(studio, tmp_path):
    stream, rows = studio.stream("verses", "validation"), []

    def metrics(prediction, compute_result):
        rows.append(len(prediction.label_ids))
        return {"rows": sum(rows)} if compute_result else None

    trainer = Trainer(gpt2(stream.manifest), arguments(tmp_path, batch_eval_metrics=True), compute_metrics=metrics)

    assert trainer.evaluate({"some": stream})["eval_some_rows"] == sum(batch.rows for batch in stream)


def test_other_datasets_work_as_before(train, tmp_path):
    rows = [{"input_ids": [1, 2, id], "labels": [1, 2, id]} for id in range(9)]
    weights = []
    for kind in (Trainer, transformers.Trainer):
        trainer = kind(gpt2(train.manifest), arguments(tmp_path), train_dataset=rows, eval_dataset=rows)
        trainer.train()
        weights.append((training.weights(trainer.model), trainer.evaluate()["eval_loss"]))

    assert weights[0] == weights[1]


def test_what_cannot_be_trained_says_what_to_change(studio, train, tmp_path):
    def fails(model, advice, stream=train, **options):
        with pytest.raises(ValueError, match=advice):
            Trainer(model, arguments(tmp_path), train_dataset=stream, **options).train()

    model = gpt2(train.manifest)
    fails(gpt2(train.manifest, n_positions=39), "Lower `window` or `input_length` to 38")
    fails(gpt2(train.manifest, sliding_window=9), "sliding window")
    fails(model.transformer, "task of a GPT2Model is not known")
    fails(model, "function of a batch", data_collator=transformers.DataCollatorWithFlattening())
    loaded = studio.stream("verses")
    loaded.load_state_dict(next(iter(train)).state)
    fails(model, "resumes from its own checkpoint", loaded)
    with pytest.raises(TypeError, match="train must be a TensorStream"):
        DataModule(DataLoader(train))


def test_a_bare_stream_under_a_trainer_names_the_adapter(train, tmp_path, caplog):
    def collate(batches):
        return batches[0].model_inputs("causal-lm")

    options = arguments(tmp_path, max_steps=1, per_device_train_batch_size=1, remove_unused_columns=False)
    transformers.Trainer(gpt2(train.manifest), options, collate, train).train()
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    trainer = training.lightning.Trainer(accelerator="cpu", max_steps=1, **quiet)
    trainer.fit(training.Module(train.manifest, None), DataLoader(train, batch_size=None))

    assert "Use melisma.huggingface.Trainer" in caplog.text
    assert "Use melisma.lightning.DataModule" in caplog.text


def test_a_stream_that_does_not_know_its_rank_cannot_be_read(studio, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    stream = studio.stream("verses")

    for read in (iter, len):
        with pytest.raises(ValueError, match="this one is not known"):
            read(stream)
