#!/usr/bin/env bash
# Generates src/generated from proto/. It is not committed: the package ships it compiled.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
options=(
  outputServices=generic-definitions outputJsonMethods=false importSuffix=.js
  forceLong=bigint useMapType=true useExactTypes=false
  stringEnums=true enumsAsLiterals=true
)
rm -rf src/generated dist
mkdir src/generated
protoc -I ../../proto --plugin=node_modules/.bin/protoc-gen-ts_proto --ts_proto_out=src/generated \
  "${options[@]/#/--ts_proto_opt=}" ../../proto/surefoot/v1/*.proto
