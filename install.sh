#!/bin/sh
# Installs pm: a prebuilt release if it knows a release location, and else a build of this checkout.
set -eu

# The release script fills this in, in a release's own copy.
stamped_url=''

usage() {
    cat <<'EOF'
Usage: install.sh [OPTIONS] [PM COMMAND...]

  --url URL           Where releases are published (or set PM_RELEASE_URL)
  --version X.Y.Z     Install this version instead of the newest
  --prefix DIR        Install as DIR/bin/pm
  --source            Build from source, even if there is a prebuilt binary
  --yes               Ask nothing: install missing tools, and replace another program named pm
  --uninstall         Remove pm and its man page. Projects and settings stay
  --tools PROGRAM...  Only make sure that these programs are installed

A command is then given to pm, so `./install.sh demo` runs the demo.
EOF
}

say() { printf '%s\n' "$1" >&2; }

fail() {
    say "$1"
    exit 1
}

has() { command -v "$1" >/dev/null; }

agrees() {
    [ -t 0 ] || return 1
    printf '%s [y/N] ' "$1" >&2
    read -r answer
    case $answer in y | Y | yes) ;; *) return 1 ;; esac
}

# The command that installs packages here, and this system's package for a program.
installer() {
    for candidate in 'apt-get install -y' 'dnf install -y' 'pacman -S --noconfirm' 'apk add' 'brew install'; do
        if has "${candidate%% *}"; then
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
    pgrep:dnf* | pgrep:pacman*) echo procps-ng ;;
    pgrep:*) echo procps ;;
    shellcheck:dnf*) echo ShellCheck ;;
    ssh:brew* | ssh:pacman* | sshd:brew* | sshd:pacman*) echo openssh ;;
    ssh:dnf*) echo openssh-clients ;;
    ssh:*) echo openssh-client ;;
    sshd:*) echo openssh-server ;;
    ss:dnf*) echo iproute ;;
    ss:*) echo iproute2 ;;
    *) echo "$1" ;;
    esac
}

ensure_tools() {
    install=$(installer)
    packages=
    for program in "$@"; do
        # sshd lives in /usr/sbin, which is on few people's PATH.
        has "$program" || [ -x "/usr/sbin/$program" ] || packages="$packages $(package_of "$program" "$install")"
    done
    [ -n "$packages" ] || return 0
    [ -n "$install" ] || fail "Install$packages, then run this again."

    case $install in apt-get*) install="apt-get update && $install" ;; esac
    if [ "$(id -u)" = 0 ] || [ "$install" = 'brew install' ]; then
        sh -c "$install$packages"
        return
    fi
    if [ -n "$unattended" ]; then
        sudo -n sh -c "$install$packages" || fail "As root, run: $install$packages"
        return
    fi
    [ -t 0 ] || fail "As root, run: $install$packages"
    agrees "pm needs$packages. Run \"$install$packages\" with sudo?" || fail 'Nothing was installed.'
    sudo sh -c "$install$packages"
}

# Other programs are named pm too. This tells them apart without running them.
is_our_pm() { grep -qs 'Run many coding agents' "$1"; }

# Keeps to the place of an earlier install, so that there is only one pm. $1 is the place for a first one.
choose_prefix() {
    for known in "$HOME/.local" "$cargo_root"; do
        if [ -z "$prefix" ] && is_our_pm "$known/bin/pm"; then prefix=$known; fi
    done
    prefix=${prefix:-$1}
    case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac
    pm=${prefix%/}/bin/pm
    page=${prefix%/}/share/man/man1/pm.1
}

uninstall() {
    choose_prefix "$HOME/.local"
    is_our_pm "$pm" || fail "pm is not installed at $pm. Name its place with --prefix."
    rm -f "$pm" "$page"
    say "Removed $pm. Projects, settings and running agents are as they were."
    say 'If your tmux or shell config has a line for pm, take it out.'
}

check_url() {
    host=${url#*://}
    host=${host%%/*}
    case $url in
    *[@?#[:space:]]*) fail "The release location $url is not of the form https://HOST/PATH." ;;
    https://?*) protocol=https redirects=10 ;;
    http://*)
        printf '%s\n' "$host" | grep -Eq '^(localhost|127(\.[0-9]+){3}|\[::1\])(:[0-9]+)?$' ||
            fail "The release location $url is not https, and plain http is only for loopback."
        protocol=http redirects=0
        ;;
    *) fail "The release location $url is not of the form https://HOST/PATH." ;;
    esac
}

# Saves the release's file $1 under the same name, if it has at most $2 bytes.
download() {
    file=$1
    set -- --max-filesize "$2" --proto "=$protocol" --max-redirs "$redirects"
    [ "$protocol" = https ] || set -- "$@" --noproxy '*'
    curl --disable --globoff --fail --silent --show-error --location --connect-timeout 20 --speed-time 20 \
        --speed-limit 1 "$@" --output "$scratch/$file" "$directory/$file"
}

# Reads the location's list of archives, and settles on a version.
read_index() {
    has curl || fail 'Install curl, then run this again.'
    directory=$url
    # GitHub keeps each release in a directory of its own.
    case $version:$url in ?*:*/releases/latest/download) directory=${url%/latest/download}/download/v$version ;; esac
    download SHA256SUMS 1048576 || return 1
    [ -n "$version" ] || version=$(
        sed -En "s/^[0-9a-fA-F]+ [ *]pm-([0-9]+\.[0-9]+\.[0-9]+)-($platform|source)\.tar\.gz[[:space:]]*$/\1/p" \
            "$scratch/SHA256SUMS" | sort -t . -k 1,1n -k 2,2n -k 3,3n | tail -n 1
    )
}

# Unpacks the archive for $1, a platform or "source", in a directory of that name. False if there is none.
fetch() {
    archive=pm-$version-$1.tar.gz
    expected=$(tr -d '*\r' <"$scratch/SHA256SUMS" | awk -v name="$archive" '$2 == name { print tolower($1); exit }')
    [ -n "$expected" ] || return 1
    download "$archive" 268435456 || fail "Could not download $directory/$archive. Nothing was changed."
    actual=$(if has sha256sum; then sha256sum; else shasum -a 256; fi <"$scratch/$archive")
    [ "${actual%% *}" = "$expected" ] || fail "$archive does not match its checksum. Nothing was changed."
    { mkdir "$scratch/$1" && tar -xzf "$scratch/$archive" -C "$scratch/$1"; } ||
        fail "Could not unpack $archive. Nothing was changed."
}

# Copies $1 beside the installed pm and starts it there, since a temporary directory may forbid that.
stage() {
    # A link stays a link, and the file behind it is replaced.
    real=$(readlink -f "$pm" 2>/dev/null) || real=$pm
    { mkdir -p "${real%/*}" && staged=$(mktemp "${real%/*}/.pm-install-XXXXXX"); } ||
        fail "Cannot write to ${real%/*}. Choose another place with --prefix."
    [ -f "$1" ] || return 1
    { cp "$1" "$staged" && chmod 755 "$staged"; } || fail "Cannot write to ${real%/*}. Nothing was changed."
    reported=$("$staged" --version </dev/null) || return 1
    case $reported in "pm $version" | "pm $version+"*) ;; *) return 1 ;; esac
}

stage_prebuilt() {
    if ! fetch "$platform"; then
        say "$directory has no prebuilt pm ${version:+$version }for $platform."
        return 1
    fi
    choose_prefix "$HOME/.local"
    stage "$scratch/$platform/pm" && return
    rm -f "$staged"
    say "The prebuilt pm $version does not start on this machine."
    return 1
}

# Builds the sources in $1.
stage_build() {
    found=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$1/Cargo.toml" | head -n 1)
    [ "${pinned:-$found}" = "$found" ] || fail "pm $pinned is not to be had, and this checkout is $found."
    version=$found
    has cargo || fail 'A build needs Rust 1.100 or later. Install it from https://rustup.rs, then run this again.'
    ensure_tools cc git tmux
    say "Building pm $version from source."
    # Linked as a release is, where the C library allows that, it starts a fifth sooner.
    flags=${RUSTFLAGS-}
    case $(uname -s):$(cc -print-file-name=libc.a) in Linux:/*) flags="$flags -Ctarget-feature=+crt-static" ;; esac
    RUSTFLAGS=$flags PATH=$PATH:$scratch/build/bin \
        cargo install --locked --path "$1" --root "$scratch/build" --target host-tuple </dev/null ||
        fail 'The build failed. Nothing was changed.'
    choose_prefix "$cargo_root"
    stage "$scratch/build/bin/pm" || fail 'The pm that was built does not start. Nothing was changed.'
}

stage_any() {
    checkout=$(dirname "$0")
    # Through a pipe, $0 is the shell and says nothing of a checkout.
    { [ -f "$0" ] && [ -f "$checkout/src/build.rs" ] && grep -qs '^name = "pm"$' "$checkout/Cargo.toml"; } || checkout=
    if [ -z "$url" ]; then
        [ -n "$checkout" ] || fail 'No release location is set. Give one with --url, or run this in a checkout of pm.'
        [ -n "$from_source" ] || say 'No release location is set, so this checkout is built.'
    elif [ -n "$from_source" ] && [ -n "$checkout" ]; then
        :
    elif ! read_index; then
        say "Could not read $directory/SHA256SUMS."
    elif [ -z "$from_source" ] && stage_prebuilt; then
        return
    elif fetch source; then
        checkout=$scratch/source
    fi
    [ -n "$checkout" ] || fail 'There are no sources to build instead. Nothing was changed; check --url and --version.'
    stage_build "$checkout"
}

put_in_place() {
    if [ -e "$pm" ] && ! is_our_pm "$pm" && [ -z "$unattended" ]; then
        agrees "$pm is some other program. Replace it?" ||
            fail "$pm is some other program, and stays. Choose another place with --prefix, or pass --yes."
    fi
    had_pm=$(if [ -e "$pm" ]; then echo yes; fi)
    mv -f "$staged" "$real"
    say "Installed $reported at $pm."
    { mkdir -p "${page%/*}" && "$pm" man >"$page"; } || say "Could not write the man page $page."

    # Later updates come from where this one did.
    if [ -n "$url" ] && { [ "$url" != "$stamped_url" ] || [ "$reported" != "pm $version" ]; }; then
        { "$pm" config set --global upgrade.url "$url" && "$pm" update --local --yes; } </dev/null >&2 ||
            say 'pm is installed, but not all set up. Mend what it reports, then run: pm update'
    elif [ -n "$had_pm" ]; then
        "$pm" update --local </dev/null >&2 || say 'pm is installed, but some agents are still stale.'
    fi
}

advise() {
    first=$(command -v pm) || first=
    if [ -z "$first" ]; then
        say "${pm%/*} is not on your PATH. Add it in your shell's profile."
    elif [ "$(readlink -f "$first")" != "$(readlink -f "$pm")" ]; then
        say "Another pm comes first on your PATH: $first. Remove it, or put ${pm%/*} before it."
    fi
    has git || say 'pm needs git 2.38 or later, which is not installed.'
    if ! has tmux; then
        say 'pm needs tmux 3.2 or later, which is not installed.'
    elif tmux -V | grep -Eq '^tmux ([0-2]\.|3\.[01]([^0-9]|$))'; then
        say "pm needs tmux 3.2 or later, and this is $(tmux -V)."
    fi
}

clean_up() { rm -rf "$scratch" ${staged:+"$staged"}; }

main() {
    url=${PM_RELEASE_URL:-$stamped_url} prefix=${CARGO_INSTALL_ROOT-} cargo_root=${CARGO_HOME:-$HOME/.cargo}
    pinned='' from_source='' unattended='' removing='' staged=''
    while [ $# -gt 0 ]; do
        case $1 in
        --url | --version | --prefix)
            [ -n "${2-}" ] || fail "$1 needs a value; see --help."
            case $1 in --url) url=$2 ;; --version) pinned=${2#v} ;; --prefix) prefix=$2 ;; esac
            shift
            ;;
        --source) from_source=yes ;;
        --yes | -y) unattended=yes ;;
        --uninstall) removing=yes ;;
        --tools)
            shift
            ensure_tools "$@"
            exit
            ;;
        --help | -h) usage && exit ;;
        -*) fail "There is no option $1; see --help." ;;
        *) break ;;
        esac
        shift
    done
    if [ -n "$removing" ]; then
        uninstall
        exit
    fi
    case $pinned in *[!0-9A-Za-z.-]*) fail "$pinned is not a version such as 1.2.3." ;; esac
    url=${url%/} version=$pinned
    [ -z "$url" ] || check_url
    platform=$(uname -m | sed 's/arm64/aarch64/; s/amd64/x86_64/')-$(uname -s | tr '[:upper:]' '[:lower:]' | sed s/darwin/macos/)

    scratch=$(mktemp -d)
    trap clean_up EXIT
    trap 'exit 1' HUP INT TERM
    stage_any
    if [ -n "$unattended" ] || [ $# -gt 0 ]; then ensure_tools git tmux; fi
    put_in_place
    advise
    clean_up
    [ $# = 0 ] || exec "$pm" "$@"
}

# Nothing happens before this last line, so a download of this script that was cut short does no harm.
main "$@"
