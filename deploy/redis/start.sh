#!/bin/sh
# Starts Redis with the users of users.acl. Arguments go to redis-server.
set -eu
: "${SERVICE_PASSWORD:?is empty; run make .env}" "${PRODUCER_PASSWORD:?is empty; run make .env}"
here=$(dirname "$0")
users=$(mktemp)
hashed() { printf %s "$1" | sha256sum | cut -d ' ' -f 1; }
sed -e "s/SERVICE_PASSWORD_SHA256/$(hashed "$SERVICE_PASSWORD")/" \
    -e "s/PRODUCER_PASSWORD_SHA256/$(hashed "$PRODUCER_PASSWORD")/" "$here/users.acl" > "$users"
exec redis-server "$here/redis.conf" --aclfile "$users" "$@"
