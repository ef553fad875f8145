#!/usr/bin/env bash
# Generates the stubs and builds OUT/agent.jar, with Debian's Java packages. Usage: build.sh OUT
set -euo pipefail
here=$(dirname "${BASH_SOURCE[0]}")
out=$(realpath -m "$1")
jars=(/usr/share/java/{grpc-{api,context,core,netty,protobuf,protobuf-lite,stub},netty-{buffer,codec,codec-http,codec-http2,common,handler,handler-proxy,resolver,transport,transport-native-unix-common},protobuf,guava,perfmark-api,geronimo-annotation-1.3-spec}.jar)
mkdir -p "$out/src"
protoc -I "$here/../../proto" --plugin=protoc-gen-grpc-java="$(command -v grpc_java_plugin)" \
  --java_out="$out/src" --grpc-java_out="$out/src" "$here"/../../proto/surefoot/v1/*.proto
javac -cp "$(IFS=: && echo "${jars[*]}")" -d "$out/classes" "$here/Agent.java" "$out"/src/surefoot/v1/*.java
printf 'Class-Path:' >"$out/manifest"
printf ' %s \n' "${jars[@]}" >>"$out/manifest"
jar --create --file "$out/agent.jar" --manifest "$out/manifest" --main-class Agent -C "$out/classes" .
