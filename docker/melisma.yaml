# The settings of compose.yaml: example pipelines, at the containers' addresses and paths.
kafka:
  bootstrap.servers: kafka:19092
schema_registry:
  url: http://schema-registry:8081
http:
  host: 0.0.0.0

pipelines:
  songs:
    kind: lyrics
    tokenizer: {file: /var/lib/melisma/songs.tokenizer.json, mode: words, oov_token: <unk>}
    window: 8
    batch: {rows: 64}
    topics: {partitions: 2}
  news:
    kind: sentences
    docify: {doc_length: 200, max_context: 1}
    subwords: {tokenizer: /opt/melisma/examples/news.tokenizer.json}
    words: {type: random, vocab_file: /var/lib/melisma/news.words.txt}
    batch: {rows: 8}
    topics: {partitions: 2}
  tunes:
    kind: music
    vocabulary: /opt/melisma/examples/tunes.vocab.json
    input_length: 64
    transpose: {variants: 2, device: auto}
    batch: {rows: 16}
    topics: {partitions: 2}
