//! A running agent's terminal, for what its harness offers in no other way.

use super::link;
use crate::model::agent::Pane;
use crate::model::{Failure, Result, text};
use crate::ops::Context;
use crate::ops::context::OnAgent;
use crate::tmux::{Tmux, Typed};

/// By tmux's names for them.
const KEYS: [&str; 11] = ["Enter", "Escape", "Tab", "BTab", "Up", "Down", "Left", "Right", "Space", "BSpace", "C-c"];
const MAX_TYPED_BYTES: usize = 1000;

pub fn look(cx: &Context, agent: &OnAgent) -> Result<String> {
    let pane = find(cx, agent)?;
    Ok(text::printable(Tmux::of(&pane).capture(&pane.id, 0)?.trim_end()))
}

pub fn type_into(cx: &Context, agent: &OnAgent, text: Option<String>, key: Option<String>) -> Result<()> {
    if key.as_ref().is_some_and(|key| !KEYS.contains(&key.as_str())) {
        return Err(Failure::invalid(
            "that key cannot be pressed from here",
            format!("the keys are: {}", KEYS.join(", ")),
        ));
    }
    if text.as_ref().is_some_and(|text| text.len() > MAX_TYPED_BYTES || text.contains(char::is_control)) {
        return Err(Failure::invalid("only one line of up to 1,000 bytes can be typed", "send more as a reply"));
    }
    let pane = find(cx, agent)?;
    let strokes = text.filter(|text| !text.is_empty()).map(Typed::Text).into_iter().chain(key.map(Typed::Key));
    strokes.into_iter().try_for_each(|typed| Tmux::of(&pane).type_into(&pane.id, &typed))
}

/// Only a live runner vouches for a pane.
fn find(cx: &Context, agent: &OnAgent) -> Result<Pane> {
    let (project, scope, member) = agent.find(cx)?;
    Ok(link::running(&project, &scope.name, &member.name)?.pane)
}
