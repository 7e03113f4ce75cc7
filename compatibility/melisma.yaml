# What slow_upgrade.py runs. Every release in releases.txt must accept it. No pool is emptied by idleness.
application_id: upgrade
kafka:
  bootstrap.servers: 127.0.0.1:KAFKA_PORT
schema_registry:
  url: http://127.0.0.1:REGISTRY_PORT
http:
  port: HTTP_PORT

pipelines:
  songs:
    kind: lyrics
    tokenizer: {file: fitted.tokenizer.json, oov_token: <unk>}
    window: 8
    batch: {rows: 16, shuffle: 128}
    flush_after: 1d
    topics: {partitions: 2}
  news:
    kind: sentences
    docify: {max_context: 1}
    subwords: {tokenizer: news.tokenizer.json}
    words: {type: random, vocab_file: fitted.words.txt}
    batch: {rows: 2}
    flush_after: 1d
    topics: {partitions: 2}
  tunes:
    kind: music
    vocabulary: tunes.vocab.json
    input_length: 64
    transpose: {variants: 2, device: jvm}
    batch: {rows: 8}
    flush_after: 1d
    topics: {partitions: 2}
  midi:
    kind: music
    vocabulary: fitted.vocab.json
    encoding: remi8
    input_length: 63
    transpose: {device: jvm}
    batch: {rows: 8}
    flush_after: 1d
    topics: {partitions: 2}
