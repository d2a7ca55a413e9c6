//! Questions for the person. An open one is in `.pm/asks`, and once it is closed in the archive.

mod answer;

use clap::Args;
use serde::Serialize;

pub use self::answer::{Answer, QUOTATION};
use super::context::InProject;
use super::memory::Memory;
use super::{Context, Operation, Unasked};
use crate::model::ask::{self, Topic};
use crate::model::memory::task::Role;
use crate::model::scope::MAIN;
use crate::model::{Failure, Result, memory, message};

/// Every snapshot holds the open ones.
const MAX_BYTES: usize = 16 << 10;
const MAX_OPTIONS: usize = 9;

/// Put a question before the person. The answer arrives as a message, so end your turn
#[derive(Args, Default)]
pub struct Ask {
    /// One question that stands alone; `-` reads standard input
    #[arg(required_unless_present = "withdraw")]
    pub question: Option<String>,
    /// An answer to pick, the one you recommend first; may be given several times
    #[arg(long = "option", allow_hyphen_values = true, value_name = "TEXT")]
    pub options: Vec<String>,
    /// What it is about
    #[arg(long = "type", default_value_t, ignore_case = true, value_name = "TYPE")]
    pub topic: Topic,
    /// Take back a question of yours that needs no answer any more
    #[arg(long, value_name = "ASK", conflicts_with_all = ["question", "options"])]
    pub withdraw: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Asked {
    #[serde(flatten)]
    pub ask: ask::Ask,
    /// Whether a runner will wake the asker for the answer.
    pub is_woken: bool,
}

impl Operation for Ask {
    const NAME: &'static str = "ask";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Asked;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.question.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Asked> {
        let memory = Memory::open(cx, &InProject::default())?;
        let actor = memory.actor()?;
        let is_woken = actor.role == Role::Member;
        if let Some(written) = &self.withdraw {
            return answer::withdraw(&memory, written, &actor).map(|ask| Asked { ask, is_woken });
        }
        let (question, mut options) =
            (self.question.unwrap_or_default().trim().to_owned(), memory::distinct(self.options));
        message::check_body(&question)?;
        if question.len() + options.concat().len() > MAX_BYTES || options.len() > MAX_OPTIONS {
            return Err(Failure::invalid(
                "an ask has at most 16 KiB and 9 options",
                "ask less, and name a file for the details",
            ));
        }
        if options.is_empty() && self.topic == Topic::Approval {
            options = vec!["Approve".into(), "Refuse".into()];
        }
        let scope = actor.scope.map_or_else(|| memory.project.scopes().get(MAIN).map(|main| (&main).into()), Ok)?;
        let (id, agent) = (memory.shelf::<ask::Ask>().new_id(), cx.caller.name.clone());
        let ask = ask::Ask {
            id,
            question,
            topic: self.topic,
            options,
            agent,
            scope,
            created: actor.stamp,
            ..Default::default()
        };
        // A model that is unsure whether its call went through makes it again.
        let is_the_same = |open: &ask::Ask| {
            (&open.agent, &open.scope.id, open.dialog().questions)
                == (&ask.agent, &ask.scope.id, ask.dialog().questions)
        };
        if let Some(ask) = cx.readable(memory.shelf::<ask::Ask>().all()?).into_iter().find(is_the_same) {
            return Ok(Asked { ask, is_woken });
        }
        memory.shelf().create(&ask)?;
        memory.tell(&ask.created, format!("asked: {}", ask.question));
        Ok(Asked { ask, is_woken })
    }
}

/// List the questions that wait for the person, oldest first
#[derive(Args, Default)]
pub struct List {
    /// Also those that are closed, with their answers
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub within: InProject,
}

impl Operation for List {
    const NAME: &'static str = "asks";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<ask::Ask>;

    fn run(self, cx: &Context) -> Result<Vec<ask::Ask>> {
        Memory::open(cx, &self.within)?.records(self.all, |_| true)
    }
}
