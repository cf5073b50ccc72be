#!/usr/bin/env bash
# Runs a command with throwaway PostgreSQL, MariaDB and Redis servers on loopback, named by
# TEST_POSTGRES_URL, TEST_MYSQL_URL and TEST_REDIS_URL. Their users may create databases.
# The servers and their data go when the command ends.
set -euo pipefail

fail() { echo "with-stores.sh: $*" >&2; exit 2; }
[ $# -gt 0 ] || fail "give it a command, such as: scripts/with-stores.sh go test -tags stores ./internal/harness/target/store"

# Debian keeps the servers' programs off a user's PATH.
PATH=$PATH:/usr/sbin:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
hash initdb postgres pg_isready mariadbd mariadb-install-db mariadb redis-server redis-cli ||
  fail "on Debian, it needs: apt-get install postgresql mariadb-server redis-server"

data=$(mktemp -d)
servers=()
stop() {
  kill -QUIT "${servers[0]:-}" 2>/dev/null || true # PostgreSQL's way to stop at once, with its children
  kill -KILL "${servers[@]:1}" 2>/dev/null || true
  wait 2>/dev/null
  rm -rf "$data"
}
trap stop EXIT

# Three ports in a row, below the range that systems hand out, so no other program is given one meanwhile.
listening() { (: <"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
while
  pg_port=$((10000 + RANDOM % 7000 * 3)) mysql_port=$((pg_port + 1)) redis_port=$((pg_port + 2))
  listening "$pg_port" || listening "$mysql_port" || listening "$redis_port"
do :; done

password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
pushd "$data" >/dev/null
echo "$password" >password
echo "requirepass $password" >redis.conf
echo "CREATE DATABASE test;
GRANT ALL ON *.* TO shop@'127.0.0.1' IDENTIFIED BY '$password' WITH GRANT OPTION;" >mariadb.sql

# Neither SQL server runs as root.
as_owner=(env)
if [ "$(id -u)" -eq 0 ]; then
  chown -R postgres: .
  as_owner=(setpriv --reuid postgres --regid postgres --clear-groups)
fi

start_postgres() {
  "${as_owner[@]}" initdb --pgdata pg --username shop --pwfile password --auth scram-sha-256 \
    --encoding UTF8 --no-locale --no-sync
  exec "${as_owner[@]}" postgres -D pg -h 127.0.0.1 -p "$pg_port" -k '' -c fsync=off -c max_connections=500
}

start_mariadb() {
  local options=(--no-defaults --datadir="$data/mariadb" --tmpdir="$data" --skip-name-resolve --innodb-log-file-size=16M
    --innodb-flush-method=nosync --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --debug-no-sync)
  "${as_owner[@]}" mariadb-install-db "${options[@]}" --skip-test-db
  exec "${as_owner[@]}" mariadbd "${options[@]}" --bind-address=127.0.0.1 --port="$mysql_port" --socket=mariadb.sock \
    --max-connections=500 --character-set-server=utf8mb4 --init-file="$data/mariadb.sql"
}

start_postgres >postgres.log 2>&1 &
servers+=($!)
start_mariadb >mariadb.log 2>&1 &
servers+=($!)
redis-server ./redis.conf --bind 127.0.0.1 --port "$redis_port" --save '' >redis.log 2>&1 &
servers+=($!)

# await NAME PID CHECK... returns once the check passes.
await() {
  for _ in {1..600}; do
    kill -0 "$2" 2>/dev/null || break
    "${@:3}" >/dev/null 2>&1 && return
    sleep 0.1
  done
  head -n 100 "$1.log" >&2
  fail "$1 did not start"
}
await postgres "${servers[0]}" pg_isready --host 127.0.0.1 --port "$pg_port"
MYSQL_PWD=$password await mariadb "${servers[1]}" mariadb --no-defaults -h 127.0.0.1 -P "$mysql_port" -u shop -e 'DO 1' test
await redis "${servers[2]}" redis-cli -h 127.0.0.1 -p "$redis_port" ping
popd >/dev/null

export TEST_POSTGRES_URL=postgres://shop:$password@127.0.0.1:$pg_port/postgres
export TEST_MYSQL_URL=mysql://shop:$password@127.0.0.1:$mysql_port/test
export TEST_REDIS_URL=redis://:$password@127.0.0.1:$redis_port
"$@"
