//! `pm demo`: the dashboard over a throwaway project with scripted agents.
//!
//! The first process makes a scratch home and starts a second one inside it, so that nothing in the
//! demo can see the user's files, environment or tmux server.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{ArgMatches, Args};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::commands::{self, Entry};
use super::stdio;
use crate::model::{Failure, IoContext, Result};
use crate::ops::chores::DRIVER_LOCK;
use crate::ops::{Context, agent, snapshot, status};
use crate::runtime::watcher::Watcher;
use crate::store::assets::ASSETS;
use crate::store::{Dirs, Project};
use crate::sys::bell;
use crate::sys::env::{self, Environment};
use crate::sys::lock::Lock;
use crate::tmux::{SERVER_VARIABLE, Tmux};
use crate::tui;

const SERVER: &str = "demo";
const BANNER: &str = "DEMO: scripted agents, no model";
/// What the demo takes from the user's environment.
const KEPT: [&str; 9] = ["EDITOR", "VISUAL", "TERM", "COLORTERM", "NO_COLOR", "LANG", "LC_ALL", "USER", "TMUX"];

pub const DEMO: Entry = Entry {
    name: "demo",
    define: Demo::augment_args,
    run: |matches| match commands::parse::<Demo>(matches).inside {
        Some(home) => play(&home, matches),
        None => host(),
    },
};

/// Try pm with scripted agents in a throwaway repository. It needs no API key and leaves nothing behind
#[derive(Args)]
struct Demo {
    #[arg(long, hide = true)]
    inside: Option<PathBuf>,
}

fn host() -> Result<ExitCode> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGTERM]).cannot("handle signals")?;
    let scratch = tempfile::Builder::new().prefix("pm-demo-").tempdir().cannot("create a scratch directory")?;
    let (home, pm) = (scratch.path(), env::own_program()?);
    let mut environment = Environment::current();
    environment.lead_path_with(pm.parent().unwrap_or(&pm));

    let mut player = Command::new(&pm);
    player.args(std::env::args_os().skip(1)).arg("--inside").arg(home).current_dir(home).env_clear();
    player.envs(KEPT.into_iter().chain(["PATH"]).filter_map(|name| Some((name, environment.get(name)?))));
    player.envs([("HOME", home), ("TMUX_TMPDIR", home), ("SHELL", "/bin/sh".as_ref())]).env(SERVER_VARIABLE, SERVER);
    let mut player = player.env("GIT_CONFIG_NOSYSTEM", "1").spawn().cannot("start the demo")?;
    let pid = Pid::from_raw(player.id().cast_signed());
    crate::sys::detach(move || signals.forever().for_each(|_| kill(pid, Signal::SIGTERM).unwrap_or_default()));
    let ending = player.wait().cannot("wait for the demo");
    take_down(home)?;
    Ok(if ending?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Done by the host, so that it happens however the player ends.
fn take_down(home: &Path) -> Result<()> {
    let project = Project { name: "shop".into(), root: home.join("shop-pm") };
    let scopes: Vec<_> = project.scopes().all()?.into_iter().flatten().collect();
    let agents = scopes.iter().flat_map(|scope| scope.team.iter().map(move |member| (&scope.name, &member.name)));
    crate::sys::in_parallel(agents, |(scope, name)| agent::halt(&project, scope, name));
    let tmux = Tmux::named_under(home, SERVER);
    tmux.kill_server()?;
    // The driver leaves once it has no server and no chore, and until then it may write files.
    project.chores().all()?.iter().flatten().try_for_each(|chore| project.chores().remove(chore))?;
    let driver = Dirs::usual(home.into()).driver(&tmux.label());
    bell::ring(&driver);
    Lock::acquire(&driver.join(DRIVER_LOCK), 0).map(drop).cannot("wait for the demo's driver")
}

fn play(home: &Path, matches: &ArgMatches) -> Result<ExitCode> {
    // A set-up that was cut short would go on starting agents behind the host's back.
    let signals = Signals::new([SIGHUP, SIGINT, SIGTERM]).cannot("handle signals")?;
    set_up(home)?;
    let cx = Context::from_env()?;
    if stdio::has_terminal() {
        return tui::run(cx, tui::Options { banner: Some(BANNER) }).map(|()| ExitCode::SUCCESS);
    }
    until_the_agents_rest(&cx, signals)?;
    commands::show(status::Status::default(), matches)
}

fn set_up(home: &Path) -> Result<()> {
    let scripts = home.join("demo");
    let unpack = || {
        std::fs::create_dir(&scripts).and_then(|()| ASSETS.get_dir("demo").map_or(Ok(()), |demo| demo.extract(home)))
    };
    unpack().cannot_at("write", &scripts)?;
    let output = Command::new("sh").arg(scripts.join("setup.sh")).output().cannot("run sh")?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Failure::system(
            format!("cannot set up the demo: {}", said.trim()),
            "check that git and tmux are installed",
        ));
    }
    Ok(())
}

/// With nobody to answer, the story goes as far as its first questions.
fn until_the_agents_rest(cx: &Context, mut signals: Signals) -> Result<()> {
    let (mut watcher, (stop, stopped)) = (Watcher::new()?, std::sync::mpsc::channel());
    let knock = watcher.knocker();
    crate::sys::detach(move || signals.forever().flat_map(|signal| stop.send(signal)).for_each(|()| knock()));
    loop {
        let now = snapshot::of_all(cx);
        if stopped.try_recv().is_ok()
            || now.scopes().all(|(_, scope)| scope.base.is_none() || scope.attention.is_some())
        {
            return Ok(());
        }
        watcher.follow(cx, &now, &[]);
        watcher.wait(None);
    }
}
