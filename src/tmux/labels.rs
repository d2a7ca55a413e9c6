//! The options that pm publishes for the status line, the tree and the user's own formats.

use std::collections::BTreeMap;

use tmux_interface::{SetOption, TmuxCommand};

use super::{PaneInfo, Tag, Tmux, drawn};
use crate::model::sign::{Glyphs, Sign, Tone};
use crate::model::snapshot::{AgentView, ScopeView, Snapshot};
use crate::model::{Result, text};

/// tmux refuses a command line of 16 KB.
const SET_AT_ONCE: usize = 20;
const LINE_COLUMNS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Server,
    Session(String),
    Pane(String),
}

#[derive(Default, PartialEq)]
pub struct Labels(BTreeMap<(Holder, &'static str), String>);

impl Labels {
    pub fn of(snapshot: &Snapshot, panes: &[PaneInfo], glyphs: Glyphs) -> Self {
        let (needs, mut labels) = (snapshot.needs(), BTreeMap::new());
        let kinds = needs.chunk_by(|(_, one), (_, other)| one.attention == other.attention).filter_map(|alike| {
            let sign = glyphs.of_attention(alike[0].1.attention?);
            Some(chip(sign.tone, &format!(" {} {} {} ", sign.glyph, alike.len(), sign.word)))
        });
        labels.insert((Holder::Server, "@pm_summary"), kinds.map(|chip| chip + " ").collect());
        labels.insert((Holder::Server, "@pm_needs"), needs.len().to_string());

        let sessions: BTreeMap<_, _> = panes.iter().map(|info| (&info.scope.0, &info.session)).collect();
        let agents: BTreeMap<_, _> = panes.iter().map(|info| (&info.agent.0, &info.pane.id)).collect();
        for (project, scope) in snapshot.scopes() {
            let pane_of = |agent: &str| agents.get(&Tag::agent(&project.root, &scope.name, agent).0).copied();
            if let Some(&session) = sessions.get(&Tag::scope(&project.root, &scope.name).0) {
                let awaited = scope.attention.and(scope.lead()).and_then(|lead| pane_of(&lead.name));
                let own =
                    of_scope(scope, glyphs).into_iter().chain([("@pm_pane", awaited.cloned().unwrap_or_default())]);
                labels.extend(own.map(|(name, value)| ((Holder::Session(session.clone()), name), value)));
            }
            for (agent, pane) in scope.agents.iter().filter_map(|agent| Some((agent, pane_of(&agent.name)?))) {
                labels.extend(of_agent(agent, glyphs).map(|(name, value)| ((Holder::Pane(pane.clone()), name), value)));
            }
        }
        Self(labels)
    }
}

fn of_scope(scope: &ScopeView, glyphs: Glyphs) -> [(&'static str, String); 2] {
    let attention = scope.attention.map(|kind| {
        let sign = glyphs.of_attention(kind);
        format!("{} {}  ", chip(sign.tone, &format!(" {sign} ")), line(scope.reason.as_deref().unwrap_or_default()))
    });
    let agents = scope.agents.iter().map(|agent| format!("{} {}", agent.name, glyphs.of_state(agent.state)));
    let activity = [scope.status.to_string()].into_iter().chain(agents).collect::<Vec<_>>().join(" · ");
    [("@pm_attention", attention.unwrap_or_default()), ("@pm_activity", drawn(&activity))]
}

fn of_agent(agent: &AgentView, glyphs: Glyphs) -> [(&'static str, String); 2] {
    let Sign { glyph, word, tone } = glyphs.of_state(agent.state);
    let mail = if agent.unread > 0 { format!(" {}", glyphs.mail()) } else { String::new() };
    [
        ("@pm_badge", format!("{}{mail}", chip(tone, &glyph.to_string()))),
        ("@pm_state", format!("{}{mail}  {}", chip(tone, &format!("{glyph} {word}")), line(agent.line()))),
    ]
}

fn line(said: &str) -> String {
    drawn(&text::fit(said, LINE_COLUMNS))
}

/// What matters brings its own background, since the status line's could be any.
fn chip(tone: Tone, text: &str) -> String {
    let style = match tone {
        Tone::Urgent => "fg=colour16 bg=colour220",
        Tone::Broken => "fg=colour231 bg=colour160",
        Tone::Done => "fg=colour231 bg=colour22",
        Tone::Warning => "fg=colour231 bg=colour91",
        Tone::Working | Tone::Quiet => return text.into(),
    };
    format!("#[{style}]{text}#[default]")
}

impl Tmux {
    /// Sets the labels that differ from those `before`. tmux redraws by itself.
    pub fn publish(&self, labels: &Labels, before: &Labels) -> Result<()> {
        let changed: Vec<_> = labels.0.iter().filter(|(key, value)| before.0.get(key) != Some(value)).collect();
        for batch in changed.chunks(SET_AT_ONCE) {
            self.run(batch.iter().map(|((holder, name), value)| set(holder, name, value)))?;
        }
        Ok(())
    }
}

fn set<'a>(holder: &'a Holder, name: &'a str, value: &'a str) -> TmuxCommand<'a> {
    let set = SetOption::new().option(name).value(value);
    match holder {
        Holder::Server => set.global(),
        Holder::Session(id) => set.target_pane(id),
        Holder::Pane(id) => set.pane().target_pane(id),
    }
    .build()
}
