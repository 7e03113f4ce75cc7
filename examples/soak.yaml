# For `melisma check -c examples/soak.yaml --device-test 100000`; docs/music.md has the whole command.
pipelines:
  tunes:
    kind: music
    vocabulary: tunes.vocab.json
    input_length: 127
    transpose: {device: djl-cpu}
    batch: {rows: 16}
