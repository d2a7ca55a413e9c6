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
cat >routes.js <<'JS'
// Every page of the shop.
export const routes = {
  "/": "home",
};
JS
git add README.md routes.js
git commit --quiet --message 'Open the shop'

pm register
pm config set checks.command 'sleep 2; ! grep -n "^<<<<<<<" routes.js'
pm task plan - <<'YAML'
tasks:
  - title: Open for business
    priority: high
    tasks:
      - key: login
        title: Let customers log in
        criteria: [A customer stays logged in from page to page]
      - key: pay
        title: Take payments by card
        points: 5
        depends_on: [login]
      - title: Send a receipt by mail
        depends_on: [pay]
  - title: Prices show three decimals
    kind: bug
YAML
pm decide 'Keep prices in whole cents' --reasoning 'Fractions of a float do not add up.' --action 'Never store a price as a float.'
login=$(pm task list --search 'log in' | cut -d ' ' -f 1)
pm feat new login --workflow implement-and-review --task "$login" --context 'Let customers log in.'

# Search has a first commit already, with a review comment that is yet to be sent.
pm feat new search --workflow implement-and-review
cat >../shop-pm/search/search.js <<'JS'
/** The products whose names hold the words. */
export function search(products, words) {
  return products.filter((product) => product.name.includes(words));
}
JS
git -C ../shop-pm/search add search.js
git -C ../shop-pm/search commit --quiet --message 'Start on search'
pm feat comment add search.js:3 'This should ignore letter case.' --scope search
pm msg send implementer@search 'Add product search.'

pm feat new cart --workflow implement-qa-review --context 'Keep the cart between visits.'
