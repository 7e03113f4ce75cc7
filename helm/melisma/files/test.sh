#!/usr/bin/env bash
# Waits for a pod of the release to be ready, then sends a song and looks for it in a batch.
# Arguments: the pod's host and port, the settings, and `embedded` if the release's broker is inside its pod.
set -euo pipefail
host=$1 port=$2 settings=$3 mode=$4

ready() (
  exec 3<>"/dev/tcp/$1/$2" &&
    printf 'GET /health/ready HTTP/1.0\r\n\r\n' >&3 &&
    read -r -t 10 _ status _ <&3 &&
    [ "$status" = 200 ]
)

await() {
  until ready "$1" "$2" 2>/dev/null; do
    if [ $SECONDS -gt 240 ]; then
      echo "http://$1:$2/health/ready does not answer 200. See the pod's log." >&2
      exit 1
    fi
    sleep 1
  done
  echo "$1 is ready."
}

await "$host" "$port"
if [ "$mode" = embedded ]; then
  echo "The release's broker serves only its own pod, so the song goes through a broker in this one."
  melisma dev -c "$settings" --data-dir /var/lib/melisma/dev &
  trap 'kill $! && wait' EXIT
  await 127.0.0.1 "$port"
fi

id=test-$(date +%s)-$RANDOM
echo "{\"id\": \"$id\", \"text\": \"one two three four\"}" >/tmp/song.jsonl
melisma produce helm-test /tmp/song.jsonl --split train --wait -c "$settings"
melisma consume helm-test --format jsonl -c "$settings" >/tmp/batches.jsonl
grep -F "\"$id\"" /tmp/batches.jsonl || { echo "No batch holds the song $id." >&2; exit 1; }
