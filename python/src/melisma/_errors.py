"""A read has three outcomes: it finishes, it is `Idle`, or it breaks with a `StreamError`."""


class Idle(TimeoutError):
    """Nothing is wrong, but nothing came within `idle_timeout`. Iterating again goes on at the same batch.

    A loader's workers read copies of the stream, so give the stream the last batch's `state` first.
    """


class StreamError(Exception):
    """The topic cannot give what was promised, or cannot be reached."""


class Expired(StreamError):
    """Batches that were still to be read have been deleted."""


class CorpusChanged(StreamError):
    """Examples of an epoch that was begun have been replaced or removed, and its old versions are gone."""


class SequenceGap(StreamError):
    """A batch is missing, repeated or out of place."""


class PipelineChanged(StreamError):
    """The fingerprint or the generation is not the one that the read began with."""


class StarvedPartition(StreamError):
    """One partition does not deliver batches that must be in it."""


class SettingsError(ValueError):
    """A settings or vocabulary file cannot be used from Python as it is."""
