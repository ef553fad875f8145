# shellcheck shell=bash
# `./dev test clients [--quick] [LANGUAGE…]`: tests agents in each language against a real surefootd.
# --quick leaves out the scenario files, the installs and whatever else is slow.
source tests/clients/prepare.sh

selection=
if [[ ${1:-} == --quick ]]; then
  selection='not slow and '
  shift
fi
(($#)) || set -- cpp python typescript go java

targets=(surefootd surefoot)
need_python
for language in "$@"; do
  case $language in
    cpp)
      need_packages git
      targets+=(client_puppet client_test)
      ;;
    python) need_packages git python3-pip python3-setuptools python3-venv python3-wheel ;;
    typescript) need_typescript ;;
    go)
      need_packages golang-go protoc-gen-go protoc-gen-go-grpc golang-google-grpc-dev \
        golang-google-protobuf-dev golang-github-golang-protobuf-1-5-dev
      ;;
    java)
      need_packages default-jdk-headless protobuf-compiler-grpc-java-plugin libgrpc-java \
        libprotobuf-java libnetty-java libguava-java libperfmark-java libgeronimo-annotation-1.3-spec-java
      ;;
    *) fail "$language is not one of cpp, python, typescript, go and java" ;;
  esac
done
build "${targets[@]}"

languages=$*
/usr/bin/python3 -m pytest tests/clients -q --tb=short -m "$selection(${languages// / or })"
