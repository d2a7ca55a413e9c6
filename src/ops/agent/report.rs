use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::link;
use crate::model::agent::{self, Progress};
use crate::model::request::Request;
use crate::model::{Failure, Result, message, text};
use crate::ops::context::InScope;
use crate::ops::memory::Memory;
use crate::ops::{Context, Operation, Unasked};

/// The report is kept in the agent's record, which every snapshot reads.
const KEPT_BYTES: usize = 4 << 10;

/// Say, as an agent, how your work is going
#[derive(Args)]
pub struct Report {
    /// How it stands
    #[arg(value_parser = PossibleValuesParser::new(["working", "monitoring", "blocked", "done"]).try_map(|word| word.parse::<Progress>()))]
    pub progress: Progress,
    /// What you are doing or have done, in a line
    #[arg(allow_hyphen_values = true)]
    pub text: String,
    /// What you will do next
    #[arg(long, value_name = "TEXT")]
    pub next: Option<String>,
}

impl Operation for Report {
    const NAME: &'static str = "agent report";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = agent::Report;

    fn run(self, cx: &Context) -> Result<agent::Report> {
        if cx.caller.is_person() {
            return Err(Failure::invalid("only an agent can report", "set a scope's status with `pm feat status`"));
        }
        message::check_body(&self.text)?;
        let (project, scope) = cx.scope(&InScope::default())?;
        let kept = |text: &str| text::head(text, KEPT_BYTES).to_owned();
        let report = agent::Report {
            progress: self.progress,
            text: kept(&self.text),
            next: self.next.as_deref().map(kept),
            at: cx.now(),
        };
        if cx.caller.is_agent {
            link::call::<()>(&project, &scope.name, &cx.caller.name, &Request::Report(report.clone()))?;
        } else {
            // A session that pm did not start has no row of its own.
            let memory = Memory::of(cx, &project)?;
            memory.tell(&memory.actor()?.stamp, format!("reported {}: {}", report.progress, report.text));
        }
        Ok(report)
    }
}
