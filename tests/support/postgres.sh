#!/usr/bin/env bash
# A scratch PostgreSQL from Debian's package, on a unix socket in a private folder.
#
# Suites source this file and call start_postgres. The programs that they start may then run it
# with the name of a function, as in `tests/support/postgres.sh restart_postgres`.

# PostgreSQL refuses to run as root.
postgres_tool() {
  local as_owner=() bin
  bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
  ((EUID != 0)) || as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
  (cd "$POSTGRES_FOLDER" && "${as_owner[@]}" "$bin/$1" "${@:2}")
}

postgres_control() {
  postgres_tool pg_ctl --silent --wait --timeout 120 --pgdata data --log log "$@"
}

# Exports POSTGRES_FOLDER, and POSTGRES_URL for an empty database. The caller arranges for
# stop_postgres, as with `trap stop_postgres EXIT`.
start_postgres() {
  need_packages postgresql
  unset "${!PG@}"
  POSTGRES_FOLDER=$(mktemp -d /tmp/surefoot-postgres.XXXXXX)
  export POSTGRES_FOLDER
  ((EUID != 0)) || chown postgres "$POSTGRES_FOLDER"
  # Like most databases, it does not sort text by its bytes.
  postgres_tool initdb --pgdata data --username surefoot --auth trust --no-sync \
    --encoding UTF8 --locale C --locale-provider icu --icu-locale en >/dev/null
  cat >>"$POSTGRES_FOLDER/data/postgresql.conf" <<CONF
listen_addresses = ''
unix_socket_directories = '$POSTGRES_FOLDER'
CONF
  postgres_control start
  POSTGRES_URL=$(new_postgres_database surefoot)
  export POSTGRES_URL
}

# new_postgres_database NAME: creates it, and prints its URL.
new_postgres_database() {
  postgres_tool createdb --host "$POSTGRES_FOLDER" --username surefoot "$1" &&
    echo "postgres://surefoot@/$1?host=$POSTGRES_FOLDER"
}

# restart_postgres [fast|immediate]: by default as after a crash, with no checkpoint.
restart_postgres() {
  postgres_control restart --mode "${1:-immediate}"
}

stop_postgres() {
  [[ -n ${POSTGRES_FOLDER:-} ]] || return 0
  postgres_control stop --mode immediate || true
  rm -rf "$POSTGRES_FOLDER"
  unset POSTGRES_FOLDER POSTGRES_URL
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then "$@"; fi
