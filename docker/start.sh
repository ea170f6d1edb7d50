#!/bin/sh
# The home folder is a volume, which hides what the image put there. So the nodes are copied in at each start.
set -eu
nodes="$HOME/.n8n/nodes/node_modules"
mkdir -p "$nodes"
rm -rf "$nodes/n8n-nodes-agent-loop"
cp -R /usr/local/lib/node_modules/n8n-nodes-agent-loop "$nodes/"
exec n8n "$@"
