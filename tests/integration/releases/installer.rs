//! `install.sh`.

use pm::model::release;

use super::shelf::{Shelf, archive};
use super::stand_in;
use crate::support::{Ran, Sandbox};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// A machine with no pm, where cargo "builds" one of the version in the manifest.
fn bare() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("", "rm ../bin/pm").ok();
    sandbox.install(&which::which("curl").expect("curl"));
    sandbox.write("built", &stand_in("VERSION+source"));
    let version = r#"$(sed -n 's/^version = "\(.*\)"/\1/p' "$4/Cargo.toml")"#;
    sandbox.write(
        "../bin/cargo",
        &format!("#!/bin/sh\nmkdir -p \"$6/bin\"; sed \"s/VERSION/{version}/\" ~/built >\"$6/bin/pm\""),
    );
    sandbox.write("../bin/cc", "#!/bin/sh");
    sandbox
}

/// As with `curl … | sh`.
fn piped(sandbox: &Sandbox, args: &str) -> Ran {
    sandbox.sh("", &format!("cat '{CHECKOUT}/install.sh' | sh -s -- {args}"))
}

#[track_caller]
fn says(ran: Ran, succeeds: bool, text: &str) {
    assert!(ran.succeeded == succeeds && ran.stderr.contains(text), "not `{text}`: {ran:?}");
}

#[test]
fn it_installs_the_newest_or_a_pinned_release_and_uninstalls() {
    let (sandbox, mut shelf) = (bare(), Shelf::new());
    ["1.10.0", "1.9.0", "2.0.0-rc.1"].iter().for_each(|version| drop(shelf.publish(version, stand_in(version))));
    let install = |args: &str| piped(&sandbox, &format!("--url {}/ {args}", shelf.url));
    says(install(""), true, "/.local/bin is not on your PATH");
    assert_eq!(sandbox.read(".local/bin/pm"), stand_in("1.10.0"));
    assert_eq!(sandbox.read(".local/share/man/man1/pm.1"), ".TH\n");
    assert!(sandbox.read("calls").ends_with(&format!("upgrade.url {}\nupdate --local --yes\n", shelf.url)));

    sandbox.sh("", "mv .local/bin/pm real; ln -s ../../real .local/bin/pm; rm ../bin/tmux").ok();
    sandbox.write("../bin/tmux", "#!/bin/sh\n[ \"$1\" != -V ] || echo tmux 3.1c");
    says(install("--version v1.9.0 --yes demo"), true, "this is tmux 3.1c");
    assert!(sandbox.read("real") == stand_in("1.9.0") && sandbox.read("calls").ends_with("\ndemo\n"));

    says(piped(&sandbox, "--uninstall"), true, "Removed");
    assert_eq!(sandbox.sh("", "find .local ../tmp ! -type d").ok(), "");
    says(piped(&sandbox, "--uninstall"), false, "not installed");
}

#[test]
fn a_broken_release_or_a_bad_location_leaves_the_installed_pm() {
    let (sandbox, mut shelf) = (bare(), Shelf::new());
    sandbox.write("my tools/bin/pm", &stand_in("1.0.0"));
    let refused = |args: &str, cause: &str| {
        says(piped(&sandbox, &format!("--prefix 'my tools' {args}")), false, cause);
        assert_eq!(sandbox.sh("", "ls -A 'my tools/bin'; ls -A ../tmp").ok(), "pm");
        assert_eq!(sandbox.read("my tools/bin/pm"), stand_in("1.0.0"));
    };
    let url = format!("--url {}", shelf.url);
    refused("", "No release location is set");
    refused("--url http://127.0.0.1.invalid", "plain http is only for loopback");
    refused("--url http://localhost@releases.invalid", "is not of the form");
    refused("--url", "needs a value");
    refused(&url, "Could not read");
    let file = shelf.publish("2.0.0", stand_in("2.0.0"));
    refused(&format!("{url} --version 3.0.0"), "no prebuilt pm 3.0.0");
    shelf.serve(&file, 5, b"other");
    refused(&url, "does not match its checksum");
    shelf.serve(&file, 500, b"short");
    refused(&url, "Could not download");
    shelf.serve(&file, 1 << 40, b"huge");
    refused(&url, "Could not download");
    shelf.publish("2.1.0", "#!/bin/sh\nexit 1");
    refused(&url, "does not start on this machine");
}

#[test]
fn another_program_named_pm_is_replaced_only_on_request_and_never_removed() {
    let (sandbox, mut shelf) = (bare(), Shelf::new());
    shelf.publish("1.0.0", stand_in("1.0.0"));
    sandbox.write(".local/bin/pm", "#!/bin/sh");
    sandbox.write("../bin/pm", "#!/bin/sh");
    says(piped(&sandbox, "--uninstall --yes"), false, "not installed");
    says(piped(&sandbox, &format!("--url {}", shelf.url)), false, "some other program, and stays");
    assert_eq!(sandbox.read(".local/bin/pm"), "#!/bin/sh");
    says(piped(&sandbox, &format!("--url {} --yes", shelf.url)), true, "Another pm comes first");
}

#[test]
fn it_builds_a_checkout_or_the_releases_sources_when_no_binary_will_do() {
    let (sandbox, mut shelf) = (bare(), Shelf::new());
    let in_checkout = |args: &str| sandbox.sh("", &format!("'{CHECKOUT}/install.sh' {args}"));
    says(in_checkout("--version 77.0.0"), false, "this checkout is");
    says(in_checkout("demo"), true, "No release location is set, so this checkout is built");
    assert_eq!(sandbox.read(".cargo/bin/pm"), stand_in(concat!(env!("CARGO_PKG_VERSION"), "+source")));
    assert_eq!(sandbox.read("calls"), "--version\nman\ndemo\n");

    shelf.publish("2.0.0", "#!/bin/sh\nexit 1");
    shelf.list("pm-2.0.0-source.tar.gz", &archive(&[("Cargo.toml", b"version = \"2.0.0\"\n")]));
    says(piped(&sandbox, &format!("--url {}", shelf.url)), true, "Building pm 2.0.0 from source");
    assert_eq!(sandbox.read(".cargo/bin/pm"), stand_in("2.0.0+source"));
    assert_eq!(sandbox.sh("", "ls -A .cargo/bin").ok(), "pm");
}

#[test]
fn the_release_script_gathers_what_its_own_installer_then_finds() {
    let (sandbox, shelf) = (bare(), Shelf::new());
    sandbox.write("app/Cargo.toml", "version = \"3.0.0\"\n");
    let copy = format!("mkdir -p .ci target/dist; cp '{CHECKOUT}/.ci/release' .ci; cp '{CHECKOUT}/install.sh' .");
    sandbox.sh("app", &format!("{copy}; git add .")).ok();
    let gather = format!(".ci/release --gather {}", shelf.url);
    says(sandbox.sh("app", &gather), false, "Commit your changes first");
    says(sandbox.sh("app", &format!("git commit -qm pm; git tag v4.0.0; {gather}")), false, "Cargo.toml says 3.0.0");

    let binary = format!("pm-3.0.0-{}.tar.gz", release::platform());
    std::fs::write(sandbox.path("app/target/dist").join(&binary), archive(&[("pm", stand_in("3.0.0").as_bytes())]))
        .unwrap();
    sandbox.sh("app", &format!("git tag -d v4.0.0; {gather}")).ok();
    for file in [release::INDEX, &binary] {
        let content = std::fs::read(sandbox.path("app/target/dist").join(file)).unwrap();
        shelf.serve(file, content.len(), &content);
    }
    says(sandbox.sh("", "sh <app/target/dist/install.sh"), true, "Installed pm 3.0.0");
    assert_eq!(sandbox.read("calls"), "--version\nman\n");
}
