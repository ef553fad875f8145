# shellcheck shell=bash
# `./dev lint [PART…]` runs the lint_PART functions below: all of them by default.

sources() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

lint_format() {
  need_packages clang-format-19
  sources '*.cc' '*.h' | xargs clang-format-19 --dry-run --Werror
}

lint_shell() {
  need_packages shellcheck
  sources dev .ci/run '*.sh' | xargs shellcheck
}

lint_proto() {
  need_conda buf buf
  buf lint proto
  buf format --diff --exit-code proto
}

# Checks the build's unity files, because most of clang-tidy's time goes into the
# library headers that every source file would otherwise bring again.
lint_tidy() {
  need_packages clang-tidy-19
  build surefoot_generated
  run-clang-tidy-19 -quiet -p build -j "$(nproc)" '^(?!.*/build/proto/)(?!.*\.pb\.cc$)'
}

(($#)) || set -- format shell proto tidy
for part in "$@"; do
  declare -F "lint_$part" >/dev/null || fail "there is no linter named $part"
  echo "dev: lint $part"
  "lint_$part"
done
