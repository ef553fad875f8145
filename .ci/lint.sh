# shellcheck shell=bash
# `./dev lint [PART…]` runs the lint_PART functions below: all of them by default.

sources() {
  git ls-files --cached --others --exclude-standard -- "$@"
}

lint_format() {
  need_packages clang-format-19
  sources '*.cc' '*.h' '*.java' | xargs clang-format-19 --dry-run --Werror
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

lint_python() {
  need_conda python-lint python=3.11 ruff mypy types-protobuf
  ruff check --quiet
  ruff format --quiet --diff
  mypy --config-file client/python/pyproject.toml --no-error-summary client/python/src examples/python
}

lint_typescript() {
  source tests/clients/prepare.sh
  need_typescript
  local tools=client/typescript/node_modules/.bin
  "$tools/tsc" --project client/typescript/tsconfig.lint.json
  sources '*.ts' '*.js' '*.mjs' | xargs "$tools/eslint" --config client/typescript/eslint.config.js
  sources '*.ts' '*.js' '*.mjs' | xargs "$tools/prettier" --check --log-level warn
}

# Checks the build's unity files, because most of clang-tidy's time goes into the
# library headers that every source file would otherwise bring again.
lint_tidy() {
  need_packages clang-tidy-19 libclang-rt-19-dev # The second has libFuzzer's header.
  build surefoot_generated
  run-clang-tidy-19 -quiet -p build -j "$(nproc)" '^(?!.*/build/proto/)(?!.*\.pb\.cc$)'
}

(($#)) || set -- format shell proto python typescript tidy
for part in "$@"; do
  declare -F "lint_$part" >/dev/null || fail "there is no linter named $part"
  echo "dev: lint $part"
  "lint_$part"
done
