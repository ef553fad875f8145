#!/usr/bin/env bash
# Generates the stubs and builds OUT/agent and OUT/worker, with Debian's Go packages.
# Usage: build.sh OUT
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
out=$(realpath -m "$1")
mkdir -p "$out/src"
protoc -I "$here/../../proto" --go_out="$out/src" --go-grpc_out="$out/src" "$here"/../../proto/surefoot/v1/*.proto
for program in agent worker; do
  GO111MODULE=off GOPATH="$out:/usr/share/gocode" go build -o "$out/$program" "$here/$program.go"
done
