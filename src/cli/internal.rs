//! The dashboard, the two servers, and the commands that only pm itself calls.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, Args};

use super::commands::{self, Entry, parse};
use super::{JSON, stdio};
use crate::model::request::Printed;
use crate::model::{IoContext, Result};
use crate::ops::context::InProject;
use crate::ops::{Context, feat, job, status, tmux};
use crate::runtime::guide::Guide;
use crate::runtime::hook::{self, Hook};
use crate::runtime::{driver, mirror, runner, sideline};
use crate::{mcp, serve, tui};

pub const TUI: Entry = Entry {
    name: "tui",
    define: |command| command.about("Open the dashboard, or print the status if there is no terminal"),
    run: dashboard,
};

pub fn dashboard(matches: &ArgMatches) -> Result<ExitCode> {
    if matches.get_flag(JSON) || !stdio::has_terminal() {
        return commands::show(status::Status::default(), matches);
    }
    tui::run(Context::from_env()?, tui::Options::default()).map(|()| ExitCode::SUCCESS)
}

pub const HOOK: Entry = Entry {
    name: "hook",
    define: |command| Hook::augment_args(command).hide(true),
    run: |matches| Ok(stdio::replay(&parse::<Hook>(matches).run(io::stdin()))),
};

pub const GUIDE: Entry = Entry {
    name: "guide",
    define: |command| Guide::augment_args(command).hide(true),
    run: |matches| {
        Ok(stdio::replay(&Printed { stdout: parse::<Guide>(matches).run(io::stdin()), ..Printed::default() }))
    },
};

pub const MCP: Entry = Entry {
    name: "mcp",
    define: mcp::Server::augment_args,
    run: |matches| parse::<mcp::Server>(matches).run(Context::from_env()?).map(|()| ExitCode::SUCCESS),
};

pub const SERVE: Entry = Entry {
    name: "serve",
    define: |command| serve::Serve::augment_args(command).args_conflicts_with_subcommands(true),
    run: |matches| {
        let announce = |url: &str| stdio::print(&format!("Serving at {url}"));
        parse::<serve::Serve>(matches).run(&Context::from_env()?, announce).map(|()| ExitCode::SUCCESS)
    },
};

pub const BRIDGE: Entry = Entry {
    name: "bridge",
    define: |command| command.hide(true),
    run: |_| hook::bridge().map(|()| ExitCode::SUCCESS).cannot("reach this agent's runner"),
};

#[derive(Args)]
struct Handoff {
    socket: PathBuf,
}

pub const RUNNER: Entry = Entry {
    name: "runner",
    define: |command| Handoff::augment_args(command).hide(true),
    run: |matches| runner::run(&parse::<Handoff>(matches).socket).map(|()| ExitCode::SUCCESS),
};

pub const DRIVER: Entry = Entry {
    name: "driver",
    define: |command| Handoff::augment_args(command).hide(true),
    run: |matches| {
        let log = |failure: &_| stdio::report(&jiff::Timestamp::now().to_string(), failure);
        driver::run(&parse::<Handoff>(matches).socket, log).map(|()| ExitCode::SUCCESS)
    },
};

pub const SIDELINE: Entry = Entry {
    name: "sideline",
    define: |command| Handoff::augment_args(command).hide(true),
    run: |matches| sideline::run(&parse::<Handoff>(matches).socket).map(|()| ExitCode::SUCCESS),
};

pub const WORKER: Entry = Entry {
    name: "worker",
    define: |command| job::OnJob::augment_args(command).hide(true),
    run: |matches| {
        let (cx, job::OnJob { id, within }) = (Context::from_env()?, parse(matches));
        job::work(&cx, &cx.project(&within)?, &id).map(|()| ExitCode::SUCCESS)
    },
};

pub const CHECKPOINT: Entry = Entry {
    name: "checkpoint",
    define: |command| command.hide(true),
    run: |_| feat::save_checkpoint(&Context::from_env()?).map(|()| ExitCode::SUCCESS),
};

pub const SPARE: Entry = Entry {
    name: "spare",
    define: |command| InProject::augment_args(command).hide(true),
    run: |matches| feat::spare::prepare(&Context::from_env()?.project(&parse(matches))?).map(|()| ExitCode::SUCCESS),
};

#[derive(Args)]
struct Client {
    name: String,
    pid: u32,
}

pub const BACK: Entry = Entry {
    name: "back",
    define: |command| Client::augment_args(command).hide(true),
    run: |matches| {
        let Client { name, pid } = parse(matches);
        tui::attach::go_back(&Context::from_env()?, &name, pid).map(|()| ExitCode::SUCCESS)
    },
};

pub const JUMP: Entry = Entry {
    name: "jump",
    define: |command| Client::augment_args(command).hide(true),
    run: |matches| tmux::jump(&Context::from_env()?, &parse::<Client>(matches).name).map(|()| ExitCode::SUCCESS),
};

#[derive(Args)]
struct Tap {
    dir: PathBuf,
}

pub const TAP: Entry = Entry {
    name: "tap",
    define: |command| Tap::augment_args(command).hide(true),
    run: |matches| mirror::tap(&parse::<Tap>(matches).dir).map(|()| ExitCode::SUCCESS).cannot("follow the pane"),
};
