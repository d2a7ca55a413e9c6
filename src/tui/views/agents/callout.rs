//! Below the conversation: what the selection wants of the person, and the key that sees to it.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use crate::model::agent::State;
use crate::model::attention::Attention;
use crate::model::forecast::Conflict;
use crate::model::snapshot::ScopeView;
use crate::model::text;
use crate::runtime::watcher::Change;
use crate::store::Project;
use crate::tui::actions::agent::RESTART;
use crate::tui::actions::landing::{CHECK_LOG, QUEUE, UPDATE};
use crate::tui::actions::review::DIFF;
use crate::tui::actions::{
    Action, attach::ATTACH, autopilot, delete::DELETE, merge::MERGE, project::OPEN, reply::REPLY, snooze::SNOOZE,
};
use crate::tui::app::App;
use crate::tui::canvas::{self, Canvas, Chip, cells};
use crate::tui::list::Target;
use crate::tui::overlay::card;
use crate::tui::query::Query;
use crate::tui::tabs::summary;
use crate::tui::theme::{Role, Theme};
use crate::tui::widgets::{markdown, parts};

#[derive(Default)]
pub struct Callout {
    summary: Query<(Project, String, u64), Option<String>>,
}

struct Call {
    title: String,
    role: Role,
    lines: Vec<Line<'static>>,
    actions: Vec<(&'static Action, &'static str)>,
}

impl Callout {
    /// Draws at the bottom of `area`, and returns what is left above.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, target: Target, app: &App) -> Rect {
        let Some(Call { title, role, mut lines, actions }) = self.call(target, area.width.saturating_sub(4), app)
        else {
            return area;
        };
        let room = usize::from(area.height / 3).max(2);
        if lines.len() > room {
            let more = format!("… {} more lines", lines.len() + 1 - room);
            lines.splice(room - 1.., [Line::styled(more, canvas.theme[Role::Muted])]);
        }
        let [above, below] =
            area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(cells(lines.len() + 2))]));
        let inside = canvas.toned_panel(&title, (role, role), below);
        canvas.lines(lines, inside.inner(Margin::new(1, 0)));
        canvas.chips(
            actions
                .into_iter()
                .filter(|(action, _)| !target.is_afar() || action.availability(app).is_ok())
                .map(|(action, word)| Chip::of_action(action, word, &app.look)),
            canvas::lower_edge(below),
        );
        above
    }

    fn call(&mut self, target: Target, width: u16, app: &App) -> Option<Call> {
        let (scope, theme) = (target.scope, &*app.look.theme);
        let call = |title: &str, role, text: &str, action| {
            Some(Call {
                title: title.into(),
                role,
                lines: parts::wrap(text, width, theme[Role::Base]),
                actions: vec![action],
            })
        };
        let dialog = target.agent.and_then(|agent| agent.dialog.clone()).or_else(|| Some(target.ask()?.dialog()));
        if let Some((dialog, question)) = dialog.as_ref().and_then(|dialog| Some((dialog, dialog.questions.first()?))) {
            let options: Vec<_> = question.options.iter().map(|option| option.label.as_str()).collect();
            let options = parts::wrap(&options.join(" · "), width, theme[Role::Muted]);
            let title = if question.detail.is_empty() { "Question" } else { &question.title };
            let mut call = call(title, Role::Urgent, &question.title, (&REPLY, "answer"))?;
            if !question.detail.is_empty() {
                call.lines = card::detail(dialog.kind, question, width, theme);
            }
            call.lines.extend(options);
            let why = target
                .ask()
                .and_then(|ask| ask.escalated.as_ref())
                .map(|why| format!("Autopilot left it to you: {why}"));
            call.lines.extend(why.iter().flat_map(|why| parts::wrap(why, width, theme[Role::Muted])));
            return Some(call);
        }
        let states = || app.snapshot.agents().map(|agent| agent.state);
        let everyone_is_dead =
            || states().filter(|&state| state == State::Dead).count() > 1 && !states().any(State::is_running);
        let own = target.agent.and_then(|agent| agent.reason.as_deref()).unwrap_or_default();
        let reason = scope.reason.as_deref().unwrap_or_default();
        match (target.agent.map(|agent| agent.state), scope.attention) {
            (Some(State::Asking), _) => call("Asking", Role::Urgent, own, (&ATTACH, "answer in its pane")),
            (Some(State::Dead), _) if everyone_is_dead() => {
                call("Dead", Role::Broken, "No agent is running, as after a reboot.", (&OPEN, "bring them all back"))
            }
            (Some(State::Dead), _) => call("Dead", Role::Broken, own, (&RESTART, "restart")),
            (_, Some(kind @ (Attention::Blocked | Attention::Stalled)))
                if scope.question.is_none() && scope.lead().is_some_and(|lead| lead.piloted().is_some()) =>
            {
                let mut halt = call(&format!("{kind:?} on autopilot"), Role::Warning, reason, (&REPLY, "prompt it"))?;
                halt.actions.extend([
                    (&autopilot::SWITCH, "switch off"),
                    (&autopilot::GOAL, "goal"),
                    (&autopilot::LOG, "log"),
                ]);
                Some(halt)
            }
            (_, Some(Attention::Blocked)) => {
                call("Blocked", Role::Urgent, scope.question.as_deref()?, (&REPLY, "answer"))
            }
            (_, Some(Attention::Failing)) if scope.setback.is_some() => {
                let mut failing = call("Failing", Role::Broken, reason, (&REPLY, "prompt it"))?;
                failing.actions.extend([(&CHECK_LOG, "log"), (&UPDATE, "update"), (&QUEUE, "queue")]);
                Some(failing)
            }
            (_, Some(Attention::Failing)) => call("Failing", Role::Broken, reason, (&ATTACH, "go to its session")),
            (_, Some(Attention::Cleanup)) => call("Cleanup", Role::Warning, reason, (&DELETE, "delete it")),
            (_, Some(Attention::Ready)) => {
                let ready = call(
                    &format!("Ready to merge into {}", scope.base.as_deref()?),
                    Role::Done,
                    reason,
                    (&MERGE, "merge"),
                )?;
                let summary = self.summary(target, app).map(|summary| markdown::lay_out(&summary, width, theme, false));
                let last = if scope.variant.is_some() { (&autopilot::COMPARE, "compare") } else { (&QUEUE, "queue") };
                let actions = vec![(&DIFF, "review"), (&MERGE, "merge"), last];
                Some(Call {
                    lines: [conflicts(scope, width, theme), summary.unwrap_or(ready.lines)].concat(),
                    actions,
                    ..ready
                })
            }
            (_, Some(kind @ (Attention::Unarmed | Attention::Denied | Attention::Paused | Attention::Stalled))) => {
                call(&format!("{kind:?}"), Role::Warning, reason, (&REPLY, "prompt it"))
            }
            _ if scope.snoozed_until.is_none() => {
                let clash = scope
                    .conflicts
                    .first()
                    .and_then(|_| call("Will conflict", Role::Warning, "", (&DIFF, "review")))?;
                let with_base = scope.conflicts.iter().any(|conflict| Some(&conflict.with) == scope.base.as_ref());
                let actions = clash.actions.into_iter().chain(with_base.then_some((&UPDATE, "update"))).collect();
                Some(Call { lines: conflicts(scope, width, theme), actions, ..clash })
            }
            _ => {
                let until = crate::sys::local_time(scope.snoozed_until?, "%a %H:%M");
                call(
                    "Snoozed",
                    Role::Muted,
                    &format!("Until {until}, or until it needs something else."),
                    (&SNOOZE, "change"),
                )
            }
        }
    }

    /// As much of its start as could be shown.
    fn summary(&mut self, target: Target, app: &App) -> Option<String> {
        let question = (Project::of(target.project), target.scope.name.clone(), app.revision(Change::Summary));
        let is_afar = target.is_afar();
        let answer = self
            .summary
            .ask(app, question.clone(), move |cx, (project, scope, _)| summary::text(cx, project, scope, is_afar))?;
        let is_its_own = (&answer.question.0, &answer.question.1) == (&question.0, &question.1);
        answer.value.as_deref().filter(|_| is_its_own).map(|text| text::head(text, 8 << 10).into())
    }
}

fn conflicts(scope: &ScopeView, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let line = |conflict: &Conflict| format!("Conflicts with {} in {}.", conflict.with, text::some_of(&conflict.files));
    scope.conflicts.iter().flat_map(|conflict| parts::wrap(&line(conflict), width, theme[Role::Warning])).collect()
}
