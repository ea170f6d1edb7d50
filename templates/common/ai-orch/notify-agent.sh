#!/bin/sh
# Asks Agent Loop to look at the files now. Run it in the worktree, after your row and your commit.
# `agent-loop up` leaves the address and the secret in git's own folder. For another n8n, set
# AGENT_LOOP_NOTIFY_URL and AGENT_LOOP_NOTIFY_SECRET.

if [ $# -ne 1 ] || [ -z "$1" ]; then
	echo "Usage: notify-agent.sh CC|Codex" >&2
	exit 2
fi

# A lost notice must not fail its caller: the loop reads the files anyway.
give_up() {
	echo "notify-agent.sh: $1. Your row and your commit still count." >&2
	exit 0
}

as_json() {
	printf '%s' "$1" | LC_ALL=C tr '\001-\037' '[ *]' | LC_ALL=C sed 's/[\\"]/\\&/g'
}

git rev-parse --git-dir >/dev/null 2>&1 || cd "$(dirname "$0")" || give_up "no repository is here"
settings=$(git rev-parse --git-common-dir 2>/dev/null)/agent-loop/n8n
url=${AGENT_LOOP_NOTIFY_URL:-$(cat "$settings/notify.url" 2>/dev/null)}
secret=${AGENT_LOOP_NOTIFY_SECRET:-$(cat "$settings/notify.secret" 2>/dev/null)}
[ -n "$url" ] || give_up "n8n is not running"

subject=$(git log -1 --no-show-signature --encoding=UTF-8 --format=%s 2>/dev/null)
body="{\"author\":\"$(as_json "$1")\",\"message\":\"$(as_json "$subject")\"}"

# The secret goes through stdin, since other users can see a command's arguments.
status=$(printf 'X-Agent-Loop-Secret: %s\n' "$secret" |
	curl --silent --max-time 5 --noproxy 127.0.0.1,localhost --output /dev/null --write-out '%{http_code}' \
		--header @- --header 'Content-Type: application/json' --data-binary "$body" --url "$url")

case $status in
2??) ;;
401 | 403)
	echo "notify-agent.sh: $url refused the secret." >&2
	exit 1
	;;
*) give_up "$url did not take the notice" ;;
esac
