//! The little that Claude Code offers only through its terminal: a prompt that counts as the
//! user's, and the permission mode.

use std::time::Duration;

use crate::harness::ruled_box;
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

/// False if something else has the place of its prompt, such as its transcript or a search, and would take the keys.
pub fn enter(pane: &Pane, text: &str) -> Result<bool> {
    let tmux = Tmux::of(pane);
    let screen = tmux.capture_without_hints(&pane.id)?;
    if ruled_box(&screen).first().is_some_and(|first| first.starts_with('!')) {
        return Err(Failure::conflict(
            "its prompt is in shell mode, where your words would run as a command",
            "attach and clear the `!`, then retry",
        ));
    }
    let has_both_rules = screen.lines().filter(|line| line.starts_with('─')).count() > 1;
    if !has_both_rules || ruled_box(&screen).first().is_none_or(|first| !first.starts_with('❯')) {
        return Ok(false);
    }
    // Ctrl-S sets a draft aside until after the next prompt. In an empty box it would bring back
    // one that the person had set aside themselves.
    if !input_is_empty(&screen) {
        tmux.press(&pane.id, "C-s")?;
    }
    // A leading `!` would run a shell command and a leading `/` a slash command. A trailing `\` or
    // `@name` would take the Enter for itself.
    let text = text.trim();
    tmux.submit(&pane.id, &format!("{}{text} ", if text.starts_with(['!', '/']) { "> " } else { "" })).map(|()| true)
}

/// Presses Enter again if `text` still stands in the box, where a long one shows as a label.
pub fn submit_if_stuck(pane: &Pane, text: &str) -> Result<()> {
    let tmux = Tmux::of(pane);
    let screen = tmux.capture_without_hints(&pane.id)?;
    let shown =
        ruled_box(&screen).first().map_or("", |line| line.trim_start_matches('❯').trim().trim_start_matches("> "));
    let is_there = shown.starts_with("[Pasted text") || (!shown.is_empty() && text.trim().starts_with(shown));
    if is_there { tmux.press(&pane.id, "Enter") } else { Ok(()) }
}

pub fn input_is_empty(screen: &str) -> bool {
    ruled_box(screen) == ["❯"]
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
    let other_than = |last| {
        let look = |n| {
            std::thread::sleep(if n == 0 { Duration::ZERO } else { REDRAW.0 });
            shown().filter(|&mode| Some(mode) != last)
        };
        (0..REDRAW.1).find_map(look).ok_or_else(unreadable)
    };
    let wanted = wanted.map(|wanted| if wanted == "default" { "manual" } else { wanted });
    let mut seen = vec![other_than(None)?];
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
        seen.push(other_than(Some(now))?);
    }
    Ok(seen.pop().unwrap_or_default().into())
}
