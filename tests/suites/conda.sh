# shellcheck shell=bash disable=SC2154 # checks.sh sets scratch.
# `./dev test conda [CMAKE_FLAG…]`: builds, tests and installs against conda-forge's compiler, gRPC,
# Protobuf and Abseil. To take newer versions, delete ~/.cache/surefoot/conda and build/conda.

mapfile -t conda_packages <deploy/conda.txt
need_conda conda "${conda_packages[@]}" gtest gmock curl sqlite python jsonschema pyyaml graphviz
environment=${PATH%%/bin:*}
source tests/deploy/checks.sh

in_conda() {
  micromamba run --prefix "$environment" "$@"
}

micromamba list --prefix "$environment" '^(gxx|libgrpc|libprotobuf|libabseil)$'
in_conda cmake --preset conda --log-level=WARNING "$@"
in_conda cmake --build build/conda --parallel "$(nproc)"
in_conda ctest --test-dir build/conda --parallel "$(nproc)" --output-on-failure --no-tests=error

in_conda cmake --install build/conda --component service --prefix "$scratch"
expect "it uses conda's gRPC" "$environment/lib/libgrpc" ldd "$scratch/bin/surefootd"
expect "the installed command runs an agent" handOver \
  "$scratch/bin/surefoot" think tests/deploy/courier.bindings.yaml --store :memory: --max-replans 1
