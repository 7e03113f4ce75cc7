apiVersion: v2
name: melisma
description: Lyrics, sentences and music in, training tensors out, on Kafka Streams.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
keywords: [kafka, kafka-streams, machine-learning]
