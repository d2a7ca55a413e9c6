//! The little that Claude Code offers only through its terminal: a prompt that counts as the
//! user's, and the permission mode.

use std::time::Duration;

use crate::model::agent::Pane;
use crate::model::{Failure, Result};
use crate::tmux::Tmux;

/// Each mode, with what the footer shows in it.
const MODES: [(&str, &str); 6] = [
    ("manual", "manual mode on"),
    ("acceptEdits", "accept edits on"),
    ("plan", "plan mode on"),
    ("auto", "auto mode on"),
    ("dontAsk", "don't ask on"),
    ("bypassPermissions", "bypass permissions on"),
];
/// Switching fires no event, so the footer is read again after this pause, up to so many times.
const REDRAW: (Duration, usize) = (Duration::from_millis(20), 100);

pub fn enter(pane: &Pane, text: &str) -> Result<()> {
    let tmux = Tmux::of(pane);
    // Ctrl-S sets a draft aside until after the next prompt. In an empty box it would bring back
    // one that the person had set aside themselves.
    if !input_is_empty(&tmux.capture_without_hints(&pane.id)?) {
        tmux.press(&pane.id, "C-s")?;
    }
    // A leading `!` would run a shell command and a leading `/` a slash command. A trailing `\` or
    // `@name` would take the Enter for itself.
    let text = text.trim();
    tmux.submit(&pane.id, &format!("{}{text} ", if text.starts_with(['!', '/']) { "> " } else { "" }))
}

pub fn input_is_empty(screen: &str) -> bool {
    crate::harness::ruled_box_is_empty(screen, "❯")
}

/// Shift-Tab goes round the modes that this session may use.
pub fn mode(pane: &Pane, wanted: Option<&str>) -> Result<String> {
    let tmux = Tmux::of(pane);
    let shown = || {
        let screen = tmux.capture(&pane.id, 0).ok()?;
        let footer: String = screen.lines().rev().take_while(|line| !line.starts_with('─')).collect();
        MODES.iter().find(|(_, sign)| footer.contains(sign)).map(|(mode, _)| *mode)
    };
    let unreadable =
        || Failure::conflict("its screen does not show its mode", "close any menu in its pane, then retry");
    let wanted = wanted.map(|wanted| if wanted == "default" { "manual" } else { wanted });
    let mut seen = vec![shown().ok_or_else(unreadable)?];
    while let Some(&now) = seen.last().filter(|&&now| wanted.is_some_and(|wanted| wanted != now)) {
        let is_round = seen.iter().filter(|&&earlier| earlier == now).count() > 1;
        if is_round || MODES.iter().all(|(mode, _)| Some(*mode) != wanted) {
            let cause = format!("this session cannot switch to `{}`", wanted.unwrap_or_default());
            return Err(Failure::invalid(
                cause,
                "use manual, acceptEdits, plan or auto, or set [agents.permissions] and restart it",
            ));
        }
        tmux.press(&pane.id, "BTab")?;
        let mut looks = (0..REDRAW.1).inspect(|_| std::thread::sleep(REDRAW.0)).filter_map(|_| shown());
        seen.push(looks.find(|&mode| mode != now).ok_or_else(unreadable)?);
    }
    Ok(seen.pop().unwrap_or_default().into())
}
