//! Every state has its own sign, so that none is told by colour alone.

use serde::Deserialize;

use super::agent::State;
use super::attention::Attention;
use super::check::Verdict;
use super::memory::{decision, task};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Glyphs {
    #[default]
    Unicode,
    /// Needs a Nerd Font.
    Nerd,
}

/// How much a sign matters, which decides its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Urgent,
    Broken,
    Done,
    Warning,
    Working,
    Quiet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sign {
    pub glyph: char,
    pub word: String,
    pub tone: Tone,
}

impl std::fmt::Display for Sign {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.glyph, self.word)
    }
}

impl Glyphs {
    pub fn of_state(self, state: State) -> Sign {
        let (glyphs, tone) = match state {
            State::Starting => (['◌', '\u{f110}'], Tone::Working),
            State::Busy => (['●', '\u{f013}'], Tone::Working),
            State::Background => (['◐', '\u{f042}'], Tone::Working),
            State::Idle => (['○', '\u{f10c}'], Tone::Quiet),
            State::Parked => (['◦', '\u{f186}'], Tone::Quiet),
            State::Stopped => (['■', '\u{f04d}'], Tone::Quiet),
            State::Asking => (['?', '\u{f059}'], Tone::Urgent),
            State::Limited => (['‖', '\u{f04c}'], Tone::Warning),
            State::Unarmed => (['◇', '\u{f1f6}'], Tone::Warning),
            State::Dead => (['✗', '\u{f057}'], Tone::Broken),
        };
        self.sign(glyphs, state, tone)
    }

    pub fn of_attention(self, attention: Attention) -> Sign {
        let (glyphs, tone) = match attention {
            Attention::Asking => return self.of_state(State::Asking),
            Attention::Dead => return self.of_state(State::Dead),
            Attention::Unarmed => return self.of_state(State::Unarmed),
            Attention::Blocked => (['!', '\u{f256}'], Tone::Urgent),
            Attention::Failing => (['✗', '\u{f188}'], Tone::Broken),
            Attention::Cleanup => (['⌫', '\u{f1f8}'], Tone::Warning),
            Attention::Ready => (['✓', '\u{f058}'], Tone::Done),
            Attention::Denied => (['⊘', '\u{f05e}'], Tone::Warning),
            Attention::Paused => (['‖', '\u{f04c}'], Tone::Warning),
            Attention::Stalled => (['…', '\u{f254}'], Tone::Warning),
        };
        self.sign(glyphs, attention, tone)
    }

    /// What needs the person there, or else the state of the agent that speaks for it.
    pub fn of_scope(self, scope: &super::snapshot::ScopeView) -> Sign {
        match (scope.attention, scope.lead()) {
            (Some(attention), _) => self.of_attention(attention),
            _ if scope.snoozed_until.is_some() => self.sign(['z', '\u{f236}'], "snoozed", Tone::Quiet),
            _ if scope.queued == Some(1) => self.sign(['⇣', '\u{f126}'], "landing", Tone::Working),
            _ if scope.queued.is_some() => self.sign(['⇣', '\u{f126}'], "queued", Tone::Done),
            _ if scope.checks == Some(Verdict::Running) => self.sign(['◔', '\u{f0c3}'], "checking", Tone::Working),
            (None, Some(lead)) => self.of_state(lead.state),
            (None, None) => self.sign(['·', '·'], "no agents", Tone::Quiet),
        }
    }

    /// A task that waits for another has a sign of its own.
    pub fn of_task(self, status: task::Status, is_waiting: bool) -> Sign {
        let (glyphs, tone) = match status {
            task::Status::Todo if is_waiting => return self.sign(['◌', '\u{f254}'], "waits", Tone::Quiet),
            task::Status::Triage => (['?', '\u{f059}'], Tone::Warning),
            task::Status::Todo => (['○', '\u{f10c}'], Tone::Quiet),
            task::Status::Doing => (['●', '\u{f013}'], Tone::Working),
            task::Status::Review => (['◐', '\u{f042}'], Tone::Urgent),
            task::Status::Failed => (['✗', '\u{f057}'], Tone::Broken),
            task::Status::Done => (['✓', '\u{f058}'], Tone::Done),
            task::Status::Dropped => (['⊘', '\u{f05e}'], Tone::Quiet),
        };
        self.sign(glyphs, status, tone)
    }

    pub fn of_decision(self, status: decision::Status) -> Sign {
        let (glyphs, tone) = match status {
            decision::Status::Proposed => (['?', '\u{f059}'], Tone::Warning),
            decision::Status::Accepted => (['◆', '\u{f0e3}'], Tone::Done),
            decision::Status::Deprecated => (['⊘', '\u{f05e}'], Tone::Quiet),
            decision::Status::Superseded => (['↷', '\u{f064}'], Tone::Quiet),
        };
        self.sign(glyphs, status, tone)
    }

    pub fn mail(self) -> char {
        ['✉', '\u{f0e0}'][self as usize]
    }

    fn sign(self, glyphs: [char; 2], word: impl ToString, tone: Tone) -> Sign {
        Sign { glyph: glyphs[self as usize], word: word.to_string(), tone }
    }
}
