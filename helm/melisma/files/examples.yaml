# The pipelines of a first try. Their files are in the image, so nothing has to be fitted.
songs:
  kind: lyrics
  tokenizer: {hashed: 4096}
  window: 8
  topics: {partitions: 2}
news:
  kind: sentences
  docify: {doc_length: 200, max_context: 1}
  subwords: {tokenizer: /opt/melisma/examples/news.tokenizer.json}
  batch: {rows: 8}
  topics: {partitions: 2}
tunes:
  kind: music
  vocabulary: /opt/melisma/examples/tunes.vocab.json
  input_length: 64
  transpose: {variants: 2, device: auto}
  batch: {rows: 16}
  topics: {partitions: 2}
