#!/bin/sh
# Builds pm from this checkout and installs it with cargo. Any arguments are then given to pm, so
# `./install.sh demo` runs the demo.
#
# `./install.sh --tools PROGRAM...` only makes sure that those programs are installed.
set -eu

# The command that installs packages here, and this system's package for a program.
installer() {
    for candidate in 'apt-get install -y' 'dnf install -y' 'pacman -S --noconfirm' 'apk add' 'brew install'; do
        if command -v "${candidate%% *}" >/dev/null; then
            echo "$candidate"
            return
        fi
    done
}

package_of() {
    case $1:$2 in
    cc:apt-get*) echo build-essential ;;
    cc:apk*) echo build-base ;;
    cc:*) echo gcc ;;
    node:brew*) echo node ;;
    npm:brew*) ;;
    node:*) echo nodejs ;;
    pgrep:dnf* | pgrep:pacman*) echo procps-ng ;;
    pgrep:*) echo procps ;;
    shellcheck:dnf*) echo ShellCheck ;;
    ss:dnf*) echo iproute ;;
    ss:*) echo iproute2 ;;
    *) echo "$1" ;;
    esac
}

fail() {
    echo "$1" >&2
    exit 1
}

ensure_tools() {
    install=$(installer)
    packages=
    for program in "$@"; do
        command -v "$program" >/dev/null || packages="$packages $(package_of "$program" "$install")"
    done
    [ -n "$packages" ] || return 0
    [ -n "$install" ] || fail "Install$packages, then run this again."

    case $install in apt-get*) install="apt-get update && $install" ;; esac
    if [ "$(id -u)" = 0 ] || [ "$install" = 'brew install' ]; then
        sh -c "$install$packages"
        return
    fi
    [ -t 0 ] || fail "As root, run: $install$packages"
    printf 'pm needs%s. Run "%s" with sudo? [y/N] ' "$packages" "$install$packages"
    read -r answer
    case $answer in
    y | Y | yes) sudo sh -c "$install$packages" ;;
    *) fail 'Nothing was installed.' ;;
    esac
}

if [ "${1-}" = --tools ]; then
    shift
    ensure_tools "$@"
    exit
fi

command -v cargo >/dev/null || fail 'Install Rust 1.91 or later from https://rustup.rs, then run this again.'
ensure_tools cc git tmux
root=${CARGO_INSTALL_ROOT:-${CARGO_HOME:-$HOME/.cargo}}
cargo install --locked --path "$(dirname "$0")" --root "$root"
[ "$(command -v pm)" = "$root/bin/pm" ] || echo "Put $root/bin first on your PATH to run it as pm." >&2
[ $# = 0 ] || exec "$root/bin/pm" "$@"
