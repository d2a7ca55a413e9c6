//! Installing and updating pm, from a directory of releases on loopback.

mod formats;
mod installer;
mod shelf;
mod shells;
mod update;
mod upkeep;

use pm::model::release::VERSION;

use self::shelf::Shelf;
use crate::support::{PM, Sandbox};

/// The real file behind the sandbox's `pm`.
const PROGRAM: &str = "opt/bin/pm";

/// A project whose `pm` is a link to a copy, which an update may replace. Run that through [`Sandbox::sh`].
fn with_own_pm() -> Sandbox {
    let sandbox = Sandbox::new();
    let copy = format!("mkdir -p opt/bin; cp '{PM}' {PROGRAM}; ln -sf ~/{PROGRAM} ../bin/pm");
    sandbox.sh("", &format!("{copy}; cd app; pm register --no-main")).ok();
    sandbox
}

/// The same, with a release location that it has not installed from.
fn with_shelf() -> (Sandbox, Shelf) {
    let (sandbox, shelf) = (with_own_pm(), Shelf::new());
    sandbox.configure("upgrade.url", &shelf.url);
    (sandbox, shelf)
}

/// A program that answers as pm of that version would, as far as an install asks.
fn stand_in(version: &str) -> String {
    format!(
        "#!/bin/sh\n# Run many coding agents\necho \"$*\" >>~/calls\n\
         case $1 in --version) echo 'pm {version}' ;; man) echo .TH ;; update) echo '{{\"agents\":[],\"problems\":[]}}' ;; esac\n"
    )
}

fn runner(sandbox: &Sandbox, agent: &str) -> String {
    sandbox.tmux(&["list-panes", "-a", "-f", &format!("#{{==:#{{window_name}},{agent}}}"), "-F", "#{pane_pid}"]).ok()
}

#[test]
fn a_source_build_names_its_commit() {
    let sandbox = Sandbox::new();
    let head = sandbox.sh("", &format!("git -c 'safe.directory=*' -C '{}' rev-parse HEAD", env!("CARGO_MANIFEST_DIR")));
    let reported = sandbox.pm("--version").ok();
    let build = reported.strip_prefix(concat!("pm ", env!("CARGO_PKG_VERSION"), "+")).expect(&reported);
    match build.split_once('g') {
        Some((_, commit)) => assert!(commit.len() >= 7 && head.ok().starts_with(commit), "{reported}"),
        None => assert!(build == "source" && !head.succeeded, "{reported}"),
    }
}
