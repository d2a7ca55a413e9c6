#!/bin/sh
# Builds the demo's project in the scratch home, with the commands that a person would use.
set -eu
cd "$HOME"

git config --global user.name 'pm demo'
git config --global user.email demo@localhost
git config --global init.defaultBranch main

mkdir -p .config/pm
cat >.config/pm/config.toml <<'TOML'
[harness.custom.scripted]
command = ["sh", "-c", 'exec sh "$HOME/demo/agent.sh"']

[agents.harness]
"*" = "scripted"

[notify]
desktop = false
TOML

cat >.tmux.conf <<'TMUX'
set -g status-left-length 40
set -g status-right 'pm demo: ctrl-b a goes back '
run-shell 'pm tmux init'
TMUX

git init --quiet shop
cd shop
echo '# A very small shop' >README.md
git add README.md
git commit --quiet --message 'Open the shop'

pm register
pm feat new login --workflow implement-and-review --context 'Let customers log in.'
pm feat new search --workflow implement-and-review --context 'Add product search.'
pm feat new cart --workflow implement-qa-review --context 'Keep the cart between visits.'
