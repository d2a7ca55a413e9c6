use serde::de::IgnoredAny;

use super::Action;
use super::attach::ATTACH;
use crate::model::address::Address;
use crate::model::agent::State;
use crate::model::text;
use crate::ops::{Operation, call, msg};
use crate::store::Project;
use crate::tui::app::App;
use crate::tui::overlay::card::Card;
use crate::tui::overlay::form::{self, Form, Part};
use crate::tui::theme::Role;

pub const ACTIONS: &[Action] = &[REPLY, MESSAGE];

pub const REPLY: Action =
    Action::new("reply", "Answer the agent or tell it something; with marks, message them all", &["s"], reply)
        .chip("reply")
        .on_row(check)
        .also_afar();

pub const MESSAGE: Action =
    Action::new("message", "Send mail to the agent or to those marked, to be read between turns", &["S"], message)
        .on_row(super::marks::has_agents)
        .also_afar();

fn check(app: &App) -> Result<(), String> {
    if !app.list.marked.is_empty() || app.target().is_some_and(|target| target.ask().is_some()) {
        return Ok(());
    }
    let (_, agent) = super::agent(app)?;
    if agent.state == State::Asking && agent.dialog.is_none() {
        return Err(format!(
            "That can be answered only in its pane. Press {} to go there.",
            app.look.keys.first(&ATTACH)
        ));
    }
    Ok(())
}

fn reply(app: &mut App) {
    if !app.list.marked.is_empty() {
        return message(app);
    }
    if let Some((target, ask)) = app.target().and_then(|target| Some((target, target.ask()?.clone()))) {
        let asker = Project::of(target.project).address(&target.scope.name, &ask.agent);
        return app.open(Card::of_ask(asker, &ask, app));
    }
    let Some((target, (to, agent))) = app.target().zip(super::agent(app).ok()) else { return };
    if let Some(dialog) = agent.dialog.clone() {
        return app.open(Card::new(to, dialog, app));
    }
    let (title, question, meets_need) =
        (format!("To {}", super::describe(&to)), target.scope.question.clone(), target.scope.attention.is_some());
    let is_running = agent.state.is_running();
    let submit = move |[text]: [String; 1], app: &mut App| {
        form::required("Reply", &text, "There is nothing to send.")?;
        if meets_need {
            app.list.select_next_need();
        }
        let (sent, Address { name, scope, project }) = (format!("Sent to {}.", super::describe(&to)), to.clone());
        let (label, reply) = (format!("Replying to {name}"), call::Action::Reply { scope, agent: name, text });
        form::task(label, move |cx| reply.on(cx, &project).map(|IgnoredAny| sent))
    };
    let verb = if is_running { "send" } else { "start it and send" };
    let form = Form::new(title, verb, [Part::text("Reply", "Your words reach it as a prompt")], submit);
    form.introduced(Role::Urgent, question).open(app);
}

fn message(app: &mut App) {
    let all = super::marks::agents(app);
    let (title, names) = match &all[..] {
        [one] => (format!("Mail to {}", super::describe(one)), None),
        _ => (format!("Mail to {}", text::count(all.len(), "agent")), Some(super::marks::names(&all))),
    };
    let submit = move |[body]: [String; 1], app: &mut App| {
        form::required("Message", &body, "There is nothing to send.")?;
        app.list.marked.clear();
        let all = all.clone();
        form::task("Sending", move |cx| {
            let sent = super::marks::each(cx, &all, |to| msg::Send::now(to, body.clone()).run(cx))?;
            Ok(format!("Sent to {}.", text::count(sent, "agent")))
        })
    };
    let form = Form::new(title, "send", [Part::text("Message", "It is read once the present turn is over")], submit);
    form.introduced(Role::Muted, names).open(app);
}
