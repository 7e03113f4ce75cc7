# One pipeline of each kind. `bin/melisma demo` runs a copy of this file; docs/settings.md has every key.
application_id: melisma
seed: 42

kafka:
  bootstrap.servers: localhost:9092
schema_registry:
  url: http://localhost:8081
http:
  port: 8080

pipelines:
  # Next-word examples: eight words, and the one that follows.
  songs:
    kind: lyrics
    corpus: true
    tokenizer:
      file: songs.tokenizer.json # written by `melisma vocab fit songs songs.csv`
      mode: words
      oov_token: <unk>
    window: 8
    batch: {rows: 64}
    topics: {partitions: 1}

  # Translation with context: two sentences of a document in each row, as subwords aligned to words.
  news:
    kind: sentences
    corpus: true
    docify: {doc_length: 200, max_context: 1, separator: " | "}
    subwords: {tokenizer: news.tokenizer.json}
    words:
      type: random
      vocab_file: news.words.txt # written by `melisma vocab fit news news.en.txt --target news.nb.txt`
    batch: {rows: 8}
    topics: {partitions: 1}

  # Windows of notes, each in two different keys. Drums stay as they are.
  tunes:
    kind: music
    corpus: true
    vocabulary: tunes.vocab.json
    input_length: 64
    transpose: {variants: 2, device: auto}
    batch: {rows: 16}
    topics: {partitions: 1}

  # Straight from MIDI files. `melisma consume midi --format midi --out heard` lets you hear the rows.
  midi:
    kind: music
    corpus: true
    vocabulary: midi.vocab.json # written by `melisma vocab fit midi midi`
    encoding: remi8
    input_length: 255
    batch: {rows: 8}
    topics: {partitions: 1}
