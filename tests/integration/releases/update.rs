//! `pm update`: what it installs, what it refuses, and who goes on as the new pm.

use pm::model::release;

use super::shelf::{Shelf, archive};
use super::{PROGRAM, VERSION, runner, stand_in, with_own_pm, with_shelf};
use crate::support::{PM, Sandbox, Server, Terminal, until};

/// pm itself with another first digit in its version, and that version.
fn later_pm() -> (Vec<u8>, String) {
    let mut program = std::fs::read(PM).unwrap();
    let places: Vec<_> = memchr::memmem::find_iter(&program, VERSION).collect();
    places.into_iter().for_each(|place| program[place] = b'9');
    (program, format!("9{}", &env!("CARGO_PKG_VERSION")[1..]))
}

/// Differs once the program has been touched, or anything is left beside it.
fn installed(sandbox: &Sandbox) -> String {
    sandbox.sh("", "ls -Ail opt/bin").ok()
}

#[test]
fn a_release_replaces_pm_and_takes_over_the_driver_and_each_agent_once_it_is_idle() {
    let ((sandbox, mut shelf), (program, version)) = (with_shelf(), later_pm());
    shelf.publish(&version, program);
    sandbox.write("opt/share/man/man1/pm.1", "old");
    sandbox.sh("app", "pm feat new login --workflow implement-qa-review").ok();
    sandbox.pm_as("implementer@login", "agent report working hard").ok();
    let [busy, idle] = ["implementer", "qa"].map(|agent| runner(&sandbox, agent));
    let server = Server::start(&sandbox);

    let (before, preview) = (installed(&sandbox), sandbox.sh("", "pm update --dry-run --yes").ok());
    assert!(
        preview.contains("Would restart qa@login@app now") && preview.contains("implementer@login@app once"),
        "{preview}"
    );
    assert_eq!((installed(&sandbox), runner(&sandbox, "qa")), (before, idle.clone()));

    let said = sandbox.sh("", "pm update --yes").ok();
    assert!(said.starts_with(&format!("Installed pm {version}.")), "{said}");
    assert!(said.ends_with("2 restarted, 1 to follow, 0 skipped, 0 failed."), "{said}");
    assert!(sandbox.path("../bin/pm").is_symlink() && sandbox.sh("", "pm --version").ok().starts_with("pm 9"));
    assert!(sandbox.read("opt/share/man/man1/pm.1").contains(&version));
    until("pm serve to go on as the new pm", || {
        let ask = format!("curl -s -H 'authorization: Bearer {}' {}/v1/device", server.token, server.url);
        sandbox.sh("", &ask).stdout.contains(&format!("\"version\":\"{version}"))
    });
    assert_ne!(runner(&sandbox, "qa"), idle);

    // The old runner still takes the new pm's word, and only a new driver would find its agent stale.
    assert_eq!(runner(&sandbox, "implementer"), busy);
    sandbox.sh("", "PM_AGENT_NAME=implementer PM_AGENT_WORKTREE=~/app-pm/login pm agent report done finished").ok();
    until("the restart", || runner(&sandbox, "implementer") != busy);
    sandbox.await_state("implementer@login", "idle");
    assert!(sandbox.sh("", "pm upgrade").ok().ends_with("is up to date.\nNo agent is stale."));
}

#[test]
fn the_driver_goes_on_as_a_pm_installed_by_hand_and_lands_what_it_was_checking() {
    let sandbox = with_own_pm();
    sandbox.write("check.sh", "[ -e ~/first ] || { echo $$ >~/pid; mv ~/pid ~/first; exec tail -f /dev/null; }");
    sandbox.sh("app", "pm config set checks.command '. ~/check.sh'; pm feat new login; pm agent spawn main").ok();
    sandbox.commit("app-pm/login", "login.txt", "Log in");
    sandbox.sh("app", "pm queue add login").ok();
    until("the checks to start", || sandbox.path("first").exists());
    let driver = sandbox.driver();

    sandbox.sh("app", &format!("cp '{PM}' ~/new; mv ~/new ~/{PROGRAM}; pm update --local; pm queue wait")).ok();
    assert_eq!(sandbox.subjects("main"), "Merge branch 'login', Log in, start");
    assert!(!sandbox.is_alive(&sandbox.read("first")));
    assert_eq!(sandbox.driver(), driver);
}

#[test]
fn a_broken_release_changes_nothing() {
    let (sandbox, mut shelf) = with_shelf();
    let before = installed(&sandbox);
    let refused = |cause: &str| {
        sandbox.sh("", "pm update --yes").refused(cause);
        assert_eq!(installed(&sandbox), before, "{cause}");
    };
    let (file, other) = (shelf.publish("90.0.0", stand_in("90.0.0")), archive(&[("pm", b"other")]));
    shelf.serve(&file, other.len(), &other);
    refused("does not match its checksum");
    shelf.serve(&file, other.len(), &other[..100]);
    refused("nothing was changed: cannot get");
    shelf.serve(&file, 1 << 40, &other);
    refused("larger than 256 MiB");
    shelf.respond(&file, &format!("302 Found\r\nContent-Length: 0\r\nLocation: {}/elsewhere", shelf.url), b"");
    refused("302");
    assert!(!shelf.requests().contains(&"elsewhere".into()));

    shelf.publish("91.0.0", "#!/bin/sh\necho 'needs a newer libc' >&2; exit 1");
    refused("does not start here: needs a newer libc");
    shelf.publish("92.0.0", stand_in("0.0.1"));
    refused("holds pm 0.0.1");
    let named = |version: &str| format!("pm-{version}-{}.tar.gz", release::platform());
    shelf.list(&named("93.0.0"), b"<html>");
    refused("is of no use");
    shelf.list(&named("94.0.0"), &archive(&[("bin/pm", stand_in("94.0.0").as_bytes())]));
    refused("holds no pm");
    shelf.list(&named("95.0.0"), &archive(&[("pm", &[b'#'; 9000])])[..4000]);
    refused("is of no use");

    shelf.publish("96.0.0", stand_in("96.0.0"));
    sandbox.sh("", "pm update --dry-run; PM_TEST_DISK_FULL_AT=1 pm update").refused("free some disk space");
    assert_eq!(installed(&sandbox), before);
}

#[test]
fn an_update_that_is_killed_leaves_the_old_pm_and_the_next_one_tidies_up() {
    let (sandbox, mut shelf) = with_shelf();
    sandbox.sh("", "pm update --local --yes").ok();
    shelf.publish("90.0.0", stand_in("90.0.0"));
    assert!(!sandbox.sh("", "PM_TEST_KILL_AT=2 pm update").succeeded);
    assert_eq!(sandbox.sh("", "ls -A opt/bin | grep -c .; pm --version").ok(), format!("2\npm {VERSION}"));
    sandbox.sh("", "pm update").ok();
    assert_eq!(sandbox.sh("", "ls -A opt/bin; pm --version").ok(), "pm\npm 90.0.0");
}

#[test]
fn with_no_newer_release_it_says_why_and_goes_on() {
    let (sandbox, mut shelf) = (with_own_pm(), Shelf::new());
    let state = || sandbox.sh("", "pm update --json").json()["release"]["state"].clone();
    assert!(sandbox.sh("", "pm update").ok().contains("No release location is set"));

    sandbox.configure("upgrade.url", "http://releases.invalid/pm");
    sandbox.sh("", "pm update").refused("plain http is only for loopback");
    assert!(sandbox.sh("", "pm update --local").ok().ends_with("No agent is stale."));

    sandbox.configure("upgrade.url", &shelf.url);
    let ran = sandbox.sh("", "pm update");
    assert!(ran.stderr.contains("warning: cannot get") && ran.ok().ends_with("No agent is stale."));
    shelf.list("pm-90.0.0-sparc-solaris.tar.gz", b"");
    assert_eq!(state(), "unavailable");
    shelf.publish(env!("CARGO_PKG_VERSION"), "");
    shelf.publish("90.0.0-rc.1", "");
    assert_eq!(state(), "current");
    assert!(shelf.requests().iter().all(|file| file == release::INDEX));
}

#[test]
fn a_location_that_changed_needs_the_persons_word_and_a_later_config_is_no_obstacle() {
    let ((sandbox, _trusted), mut other) = (with_shelf(), Shelf::new());
    sandbox.sh("", "pm update --local --yes").ok();
    other.publish("90.0.0", stand_in("90.0.0"));
    sandbox.write(".config/pm/config.toml", &format!("[upgrade]\nurl = '{}'\nlater = 1\n[later]\n", other.url));
    sandbox.sh("", "pm update --dry-run --yes; pm update").refused("has not had pm from before");

    let terminal = Terminal::run(&sandbox, "", "pm update");
    terminal.await_line(&[&other.url, "Trust it?"]).press("n Enter").await_text("nothing was changed");
    assert!(other.requests().iter().all(|file| file == release::INDEX));
    Terminal::run(&sandbox, "", "pm update").await_text("Trust it?").press("y Enter").await_text("Installed pm 90.0.0");
    assert_eq!(sandbox.read("calls"), "--version\nupdate --local --json\n");
    assert_eq!(sandbox.read(PROGRAM), stand_in("90.0.0"));
}

#[test]
fn the_dashboard_looks_once_a_day_and_installs_only_when_told() {
    let (sandbox, mut shelf) = with_shelf();
    shelf.publish("90.0.0", stand_in("90.0.0"));
    let open = || Terminal::run(&sandbox, "app", "pm");
    for _ in 0..2 {
        open().await_text("↑ 90.0.0 is out").press("q").await_gone("Settings");
    }
    assert_eq!(shelf.requests(), [release::INDEX]);

    let age = r#"cd .local/state/pm/releases; sed 's/"at":"20../"at":"2001/' look.json >aged; mv aged look.json"#;
    sandbox.sh("", age).ok();
    shelf.publish("91.0.0", stand_in("91.0.0"));
    sandbox.configure("upgrade.check", "false");
    let terminal = open();
    terminal.await_text("Settings").press("0").await_line(&["▸ pm update", "look for a release"]);
    assert_eq!(shelf.requests().len(), 1);
    sandbox.configure("upgrade.check", "true");
    terminal.await_line(&["pm update", "91.0.0 is out"]);
    assert_eq!(shelf.requests(), [release::INDEX; 2]);

    terminal.press("Enter").await_text("Install pm 91.0.0?").await_text(&shelf.url).press("y");
    terminal.escape_from("Installed pm 91.0.0").await_text("Reopen the dashboard?");
    sandbox.write("calls", "");
    terminal.press("y");
    until("the new pm to be started", || sandbox.read("calls") == "\n");
}
