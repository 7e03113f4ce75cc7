# Every pipeline of the tests. `songs`, `news` and `tunes` are like those of the demo, but make one pass.
application_id: test
seed: 42
kafka:
  bootstrap.servers: 127.0.0.1:KAFKA_PORT
  # Two dozen idle pipelines would otherwise keep the broker busy.
  main.consumer.fetch.max.wait.ms: 1000
  main.consumer.heartbeat.interval.ms: 3000
  poll.ms: 100
schema_registry:
  url: http://127.0.0.1:REGISTRY_PORT
http:
  port: 0

pipelines:
  fed:
    kind: lyrics
    corpus: {ahead: 4MB}
    tokenizer: {hashed: 60000}
    window: 4
    batch: {rows: 32, shuffle_bytes: 4kB}
    topics: {partitions: 2}
  changing:
    kind: lyrics
    corpus: true
    validation: 0
    tokenizer: {hashed: 999}
    window: 1
    batch: {rows: 1}
    topics: {partitions: 2}
  shown:
    kind: lyrics
    corpus: true
    validation: 0
    tokenizer: {file: verse.tokenizer.json}
    window: 2
    attributes: {genre: {values: [folk, pop], default: folk}}
    topics: {partitions: 1}
  mixed:
    kind: lyrics
    corpus: true
    validation: 0
    tokenizer: {hashed: 999}
    window: 1
    batch: {rows: 5}
    attributes: {part: {from: dataset, values: [large, small]}}
    mix: {weights: {large: 1, small: 1}}
    topics: {partitions: 2}
  lines:
    kind: sentences
    corpus: true
    validation: 0
    subwords: {tokenizer: news.tokenizer.json}
    topics: {partitions: 3}

  songs:
    kind: lyrics
    tokenizer: &songs {file: songs.tokenizer.json, oov_token: <unk>}
    window: 8
    batch: {rows: 64}
    topics: {partitions: 2}
  songs_expanded:
    kind: lyrics
    tensors: expanded
    tokenizer: *songs
    window: 8
    batch: {rows: 64}
    topics: {partitions: 2}

  news:
    kind: sentences
    docify: {doc_length: 200, max_context: 1}
    subwords: {tokenizer: news.tokenizer.json}
    words: &words {type: random, vocab_file: news.words.txt}
    batch: {rows: 8}
    topics: {partitions: 2}
  news_expanded:
    kind: sentences
    tensors: expanded
    docify: {doc_length: 200, max_context: 1}
    subwords: {tokenizer: news.tokenizer.json}
    words: *words
    batch: {rows: 8}
    topics: {partitions: 2}

  tunes:
    kind: music
    vocabulary: tunes.vocab.json
    input_length: 64
    transpose: {variants: 2, device: jvm}
    batch: {rows: 16}
    topics: {partitions: 2}
  tunes_expanded:
    kind: music
    tensors: expanded
    vocabulary: tunes.vocab.json
    input_length: 64
    transpose: {variants: 2, device: jvm}
    batch: {rows: 16}
    topics: {partitions: 2}

  packed:
    kind: lyrics
    tensors: expanded
    targets: sequence
    tokenizer: *songs
    window: 200
    batch: {rows: 4}
    topics: {partitions: 1}

  packed_vectors:
    kind: lyrics
    tensors: expanded
    targets: sequence
    words: {type: extracted, base_path: vectors, embedding_dim: 2}
    window: 9
    topics: {partitions: 1}

  # Small enough to work out by hand.
  verse:
    kind: lyrics
    tokenizer: {file: verse.tokenizer.json}
    window: 2
    topics: {partitions: 1}
  pairs:
    kind: sentences
    words: {type: random, vocab_file: pairs.words.txt}
    topics: {partitions: 1}
  notes:
    kind: music
    vocabulary: tunes.vocab.json
    first_feature: type
    input_length: 3
    transpose: false
    topics: {partitions: 1}

  # Many small batches, under topic names of its own.
  steps:
    kind: lyrics
    tokenizer: {hashed: 1000}
    window: 2
    batch: {rows: 4}
    topics: {partitions: 4, input: steps-in, train: steps-out, status: steps-status}

  # For the page: words that look like markup, annotations, and a vocabulary that never comes.
  markup:
    kind: lyrics
    tokenizer: {file: markup.tokenizer.json}
    padded: true
    width: 4
    topics: {partitions: 1}
  headed:
    kind: decode
    topics: {partitions: 1}
  unfitted:
    kind: lyrics
    tokenizer: {file: unfitted.tokenizer.json}
    window: 2
    topics: {partitions: 1}

  # A parser's way there and back.
  bank:
    kind: sentences
    subwords: {tokenizer: news.tokenizer.json}
    words: &bank {type: random, vocab_file: bank.words.txt, embedding_dim: 3, vectors: true}
    labels: labels.json
    forms: true
    topics: {partitions: 1}
  bank_expanded:
    kind: sentences
    tensors: expanded
    subwords: {tokenizer: news.tokenizer.json}
    words: *bank
    labels: labels.json
    forms: true
    topics: {partitions: 1}
  parsed:
    kind: decode
    labels: labels.json
    topics: {partitions: 1}
