# shellcheck shell=bash
# `./dev test fuzz [SECONDS] [TARGET…]` runs each tests/fuzz/TARGET_fuzzer.cc under libFuzzer, ASan
# and UBSan, one after another: by default all of them, for ten minutes each. Corpora, logs and
# failing inputs stay in build/fuzz/runs/TARGET.

seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
if ! (($#)); then
  mapfile -t targets < <(basename -s _fuzzer.cc tests/fuzz/*_fuzzer.cc)
  set -- "${targets[@]}"
fi
for target in "$@"; do
  [[ -f tests/fuzz/${target}_fuzzer.cc ]] || fail "there is no fuzzer named $target in tests/fuzz"
done

need_toolchain
need_packages clang-19 libclang-rt-19-dev llvm-19
cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build build/fuzz --parallel "$(nproc)" --target "${@/%/_fuzzer}"

for target in "$@"; do
  folder=build/fuzz/runs/$target
  mkdir -p "$folder/corpus"
  arguments=(-max_total_time="$seconds" -timeout=20 -print_final_stats=1
    -artifact_prefix="$folder/" "$folder/corpus")
  [[ ! -d tests/fuzz/seeds/$target ]] || arguments+=("tests/fuzz/seeds/$target")
  [[ ! -f tests/fuzz/$target.dict ]] || arguments+=(-dict="tests/fuzz/$target.dict")
  echo "dev: fuzzing $target for $seconds s"
  if ! "build/fuzz/bin/${target}_fuzzer" "${arguments[@]}" 2>"$folder/log"; then
    grep -av '^#[0-9]*\s*\(NEW\|REDUCE\|pulse\)' "$folder/log" | tail -n 80 >&2
    echo "dev: the $target fuzzer found a fault; its input is in $folder" >&2
    exit 1
  fi
  echo "$target: $(awk '/number_of_executed_units/ {print $2}' "$folder/log") executions, no faults"
done
