//! The right side: the selected agent's conversation, and below it what it wants of the person.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Padding, Paragraph};

use super::parts;
use crate::model::agent::State;
use crate::model::attention::Attention;
use crate::model::text;
use crate::tui::actions::{ATTACH, Action, LAST, MERGE, NEW, OPEN, REPLY, RESTART};
use crate::tui::app::{App, Focus};
use crate::tui::list::Target;
use crate::tui::theme::Role;

/// What the selection needs, and the action that sees to it.
struct Callout {
    title: String,
    role: Role,
    text: String,
    action: (&'static Action, &'static str),
}

pub fn draw(frame: &mut Frame, area: Rect, app: &mut App) {
    let target = app.target();
    let agent = target.and_then(|target| target.agent).map(|agent| format!(" · {} · {}", agent.name, agent.harness));
    let title =
        target.map_or_else(|| "Conversation".into(), |target| target.label() + agent.as_deref().unwrap_or_default());
    let title = text::fit(&title, usize::from(area.width).saturating_sub(4));
    let mut block = parts::panel(&title, app.focus == Focus::Conversation, &app.theme).padding(Padding::horizontal(1));
    if !app.conversation.is_following() {
        block = block.title_bottom(parts::hints([(app.keys.first(&LAST), "follow", true)], &app.theme).right_aligned());
    }
    let inside = block.inner(area);
    frame.render_widget(block, area);

    let if_silent = target.map(|target| invitation(target, app)).unwrap_or_default();
    let above = target
        .and_then(|target| callout(target, app))
        .map_or(inside, |callout| draw_callout(frame, inside, &callout, app));
    let mut lines = app.conversation.visible(above.width, above.height, &app.theme);
    if lines.is_empty() && (agent.is_none() || app.conversation.is_loaded()) {
        lines = parts::wrap(&if_silent, above.width, app.theme[Role::Muted]);
    }
    frame.render_widget(Paragraph::new(lines), above);
}

fn invitation(target: Target, app: &App) -> String {
    let key = |action| app.keys.first(action);
    match target.agent {
        None if target.is_main() => format!("No agent works here. Press {} to dispatch a feature.", key(&NEW)),
        None => format!("No agent works here. Press {} for a shell in its worktree.", key(&ATTACH)),
        Some(_) if target.is_main() => format!(
            "Press {} to tell main what you want, or {} to dispatch a feature yourself.",
            key(&REPLY),
            key(&NEW)
        ),
        Some(_) => "Nothing has been said yet.".into(),
    }
}

fn callout(target: Target, app: &App) -> Option<Callout> {
    let states = || app.snapshot.scopes().flat_map(|(_, scope)| &scope.agents).map(|agent| agent.state);
    let everyone_is_dead =
        states().filter(|&state| state == State::Dead).count() > 1 && !states().any(State::is_running);
    let callout =
        |title: &str, role, text: &str, action| Some(Callout { title: title.into(), role, text: text.into(), action });
    let (scope, state) = (target.scope, target.agent.map(|agent| agent.state));
    let reason = target.agent.and_then(|agent| agent.reason.as_deref()).unwrap_or_default();
    if let Some(question) = target.agent.and_then(|agent| agent.dialog.as_ref()?.questions.first()) {
        let options: Vec<_> = question.options.iter().map(|option| option.label.as_str()).collect();
        let text = if question.detail.is_empty() {
            format!("{}\n{}", question.title, options.join(" · "))
        } else {
            question.detail.clone()
        };
        let title = if question.detail.is_empty() { "Question" } else { &question.title };
        return callout(title, Role::Urgent, &text, (&REPLY, "answer"));
    }
    let of_scope = scope.reason.as_deref().unwrap_or_default();
    match (state, scope.attention) {
        (Some(State::Asking), _) => callout("Asking", Role::Urgent, reason, (&ATTACH, "answer in its pane")),
        (Some(State::Dead), _) if everyone_is_dead => {
            callout("Dead", Role::Broken, "No agent is running, as after a reboot.", (&OPEN, "bring them all back"))
        }
        (Some(State::Dead), _) => callout("Dead", Role::Broken, reason, (&RESTART, "restart")),
        (_, Some(Attention::Blocked)) => {
            callout("Blocked", Role::Urgent, scope.question.as_deref()?, (&REPLY, "answer"))
        }
        (_, Some(Attention::Failing)) => callout("Failing", Role::Broken, of_scope, (&ATTACH, "go to its session")),
        (_, Some(Attention::Ready)) => callout(
            &format!("Ready to merge into {}", scope.base.as_deref()?),
            Role::Done,
            app.conversation.summary().unwrap_or(&scope.branch),
            (&MERGE, "merge"),
        ),
        (_, Some(Attention::Unarmed | Attention::Denied | Attention::Paused | Attention::Stalled)) => {
            callout(&format!("{:?}", scope.attention?), Role::Warning, of_scope, (&REPLY, "prompt it"))
        }
        _ => None,
    }
}

/// Draws at the bottom of `area`, and returns what is left above.
fn draw_callout(frame: &mut Frame, area: Rect, callout: &Callout, app: &App) -> Rect {
    let (theme, (action, meaning)) = (&app.theme, callout.action);
    let mut lines = parts::detail(&callout.text, area.width.saturating_sub(4), theme);
    let room = usize::from(area.height / 3).max(2);
    if lines.len() > room {
        lines
            .splice(room - 1.., [Line::styled(format!("… {} more lines", lines.len() + 1 - room), theme[Role::Muted])]);
    }
    let [above, below] =
        area.layout(&Layout::vertical([Constraint::Fill(1), Constraint::Length(lines.len() as u16 + 2)]));
    let block =
        parts::panel(&callout.title, false, theme).border_style(theme[callout.role]).padding(Padding::horizontal(1));
    let hint = parts::hints([(app.keys.first(action), meaning, true)], theme);
    frame.render_widget(Paragraph::new(lines).block(block.title_bottom(hint)), below);
    above
}
