//! Starting, stopping and steering agents.

use serde::de::IgnoredAny;

use super::{Action, describe, marks};
use crate::harness;
use crate::model::address::Address;
use crate::model::agent::State;
use crate::model::workflow::PLAIN;
use crate::model::{Result, name, text};
use crate::ops::context::OnAgent;
use crate::ops::onboard::SUPERVISOR;
use crate::ops::{Context, Operation, agent, call};
use crate::store::Project;
use crate::store::library::Kind;
use crate::tui::app::App;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Complaint, Form, Part};
use crate::tui::overlay::picker::{Item, Picker};

pub const ACTIONS: &[Action] = &[
    RESTART,
    Action::new("interrupt", "End the agent's turn, as Esc in its pane would", &["i"], interrupt)
        .on_row(is_in_turn)
        .also_afar(),
    Action::new("stop", "Stop the agent, or those marked", &["x"], stop).on_row(marks::has_agents),
    SPAWN,
    Action::new("fork", "Add an agent with a copy of this one's conversation", &["f"], fork).on_row(can_fork),
    Action::new("mode", "Switch the agent's permission mode", &["M"], mode)
        .on_row(|app| modes(app).map(drop))
        .also_afar(),
    Action::new("delete-agent", "Take the agent off its team", &[], delete).on_row(super::has_agent),
];

pub const RESTART: Action =
    Action::new("restart", "Restart the agent on its conversation, or those marked", &["r"], restart)
        .chip("restart")
        .on_row(marks::has_agents)
        .also_afar();

pub const SPAWN: Action = Action::new("spawn", "Add an agent to the scope", &["a"], spawn).on_row(super::has_target);

fn restart(app: &mut App) {
    let work = |cx: &Context, Address { name, scope, project }: &Address| {
        call::Action::Restart { scope: scope.clone(), agent: name.clone() }.on(cx, project).map(|IgnoredAny| ())
    };
    confirm_for_each(app, ["Restart", "Restarting", "Restarted"], "The conversation goes on where it was.", work);
}

fn stop(app: &mut App) {
    let work = |cx: &Context, agent: &Address| agent::Stop { agent: OnAgent::at(agent) }.run(cx).map(drop);
    confirm_for_each(
        app,
        ["Stop", "Stopping", "Stopped"],
        "The conversation and the mail are kept for a restart.",
        work,
    );
}

fn confirm_for_each(
    app: &mut App,
    [verb, doing, done]: [&'static str; 3],
    outlook: &str,
    work: fn(&Context, &Address) -> Result<()>,
) {
    let all = marks::agents(app);
    let is_at_work = |agent: &Address| {
        app.snapshot
            .scope(&agent.project, &agent.scope)
            .and_then(|scope| scope.agent(&agent.name))
            .is_some_and(|view| view.is_occupied())
    };
    let (label, names) = match &all[..] {
        [one] => (describe(one), String::new()),
        _ => (text::count(all.len(), "agent"), marks::names(&all) + "\n"),
    };
    let caution = if all.iter().any(is_at_work) { "Work that is under way is interrupted.\n" } else { "" };
    app.open(Confirm::new(format!("{verb} {label}?"), format!("{names}{caution}{outlook}"), move |app| {
        app.list.marked.clear();
        app.perform(format!("{doing} {label}"), move |cx| {
            let count = marks::each(cx, &all, |agent| work(cx, agent))?;
            Ok(format!("{done} {}.", if count == all.len() { label } else { format!("{count} of {label}") }))
        });
    }));
}

fn is_in_turn(app: &App) -> Result<(), String> {
    let (_, agent) = super::agent(app)?;
    let is_in_turn = matches!(agent.state, State::Busy | State::Asking) || agent.retries_at.is_some();
    is_in_turn.ok_or_else(|| format!("{} is not in a turn.", agent.name))
}

fn interrupt(app: &mut App) {
    let Ok((address, _)) = super::agent(app) else { return };
    let interrupt = call::Action::Interrupt { scope: address.scope.clone(), agent: address.name.clone() };
    app.perform("Interrupting", move |cx| {
        interrupt.on(cx, &address.project).map(|IgnoredAny| format!("Interrupted {address}."))
    });
}

fn spawn(app: &mut App) {
    let Some(target) = app.target() else { return };
    let (project, place, title) =
        (Project::of(target.project), target.place(), format!("New agent in {}", target.label()));
    let team: Vec<_> = target.scope.agents.iter().map(|agent| agent.name.clone()).collect();
    let read = || Ok((app.cx.library(Some(&project))?.names(Kind::Agent)?, app.cx.config(Some(&project))?));
    let (definitions, config) = match read() {
        Ok(read) => read,
        Err(failure) => return app.fail(failure),
    };
    let with_harness = |name: String| (format!("on {}", config.agent(&name).harness()), name);
    let definitions = [PLAIN.into()]
        .into_iter()
        .chain(definitions)
        .filter(|name| name != SUPERVISOR)
        .map(with_harness)
        .map(|(about, name)| (name, about));
    let parts = [
        Part::choice("Definition", definitions.collect()),
        Part::line("Name", "").suggesting(|values| values[0].clone()),
    ];
    let submit = move |[definition, name]: [String; 2], _: &mut App| {
        check_name(&name, &team)?;
        let (label, spawn) =
            (format!("Starting {name}"), agent::Spawn { name, agent: Some(definition), place: place.clone() });
        form::task(label, |cx| spawn.start(cx).map(started))
    };
    Form::new(title, "start", parts, submit).open(app);
}

fn can_fork(app: &App) -> Result<(), String> {
    harness::built_in(&super::agent(app)?.1.harness)
        .map(drop)
        .ok_or_else(|| "A custom harness has no conversation to copy.".into())
}

fn fork(app: &mut App) {
    let Some((target, source)) = app.target().and_then(|target| Some((target, target.address()?))) else { return };
    let team: Vec<_> = target.scope.agents.iter().map(|agent| agent.name.clone()).collect();
    let free =
        (2..).map(|number| format!("{}-{number}", source.name)).find(|name| !team.contains(name)).unwrap_or_default();
    let title = format!("Fork {}", describe(&source));
    let submit = move |[new_name]: [String; 1], _: &mut App| {
        check_name(&new_name, &team)?;
        let fork = agent::Fork { source: OnAgent::at(&source), new_name };
        form::task(format!("Forking {}", source.name), |cx| fork.run(cx).map(started))
    };
    Form::new(title, "fork", [Part::line("Name", "").holding(&free)], submit).open(app);
}

fn check_name(name: &str, team: &[String]) -> Result<(), Complaint> {
    name::check_agent(name).map_err(|failure| Complaint("Name", failure.to_string()))?;
    if team.iter().any(|taken| taken == name) {
        Err(Complaint("Name", format!("There is an agent `{name}` already.")))
    } else {
        Ok(())
    }
}

fn started(started: agent::Started) -> String {
    format!("Started {} on {}.", started.name, started.harness)
}

fn modes(app: &App) -> Result<(Address, Vec<&'static str>), String> {
    let (address, agent) = super::running_agent(app)?;
    let modes = Some(harness::adapter(&agent.harness).facts().modes).filter(|modes| !modes.is_empty());
    Ok((address, modes.ok_or_else(|| format!("pm cannot switch the mode of {}.", agent.harness))?))
}

fn mode(app: &mut App) {
    let Ok((address, modes)) = modes(app) else { return };
    let item = |mode: &'static str| {
        let address = address.clone();
        Item::new(mode, "", move |app| {
            let Address { name, scope, project } = address.clone();
            let switch = call::Action::Mode { scope, agent: name.clone(), mode: mode.into() };
            app.perform("Switching", move |cx| {
                switch.on(cx, &project).map(|IgnoredAny| format!("{name} is in the mode {mode}."))
            });
        })
    };
    app.open(Picker::new(format!("Mode of {}", describe(&address)), modes.into_iter().map(item).collect()));
}

fn delete(app: &mut App) {
    let Ok((address, _)) = super::agent(app) else { return };
    let (label, delete) = (describe(&address), agent::Delete { agent: OnAgent::at(&address) });
    let work = |cx: &_| Ok(format!("Deleted {}.", delete.run(cx)?.agent));
    app.open(Confirm::of_work(
        format!("Delete {label}?"),
        "An undo brings it back with its mail.",
        format!("Deleting {label}"),
        work,
    ));
}
