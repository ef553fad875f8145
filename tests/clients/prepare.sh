# shellcheck shell=bash
# For scripts that `./dev` sources: installs and builds what the client libraries need.

# The library and its tests run on Debian's Python, which is the one that Debian's grpcio is for.
need_python() {
  need_packages python3 python3-grpcio python3-protobuf python3-pytest python3-yaml
  export PYTHONPATH="$PWD/client/python/src"
}

need_typescript() {
  command -v npm >/dev/null || fail "the TypeScript library needs Node.js 20 or later, with npm"
  need_packages protobuf-compiler libprotobuf-dev
  local package=client/typescript
  if [[ $package/package-lock.json -nt $package/node_modules/.package-lock.json ]]; then
    echo "dev: installing the npm packages of $package"
    npm ci --prefix "$package" --ignore-scripts --no-audit --no-fund --silent
  fi
  npm run --prefix "$package" --silent build
}
