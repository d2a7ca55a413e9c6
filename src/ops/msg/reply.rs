use clap::Args;
use jiff::Timestamp;

use super::{Send, Sent};
use crate::model::address::Address;
use crate::model::journal::Change;
use crate::model::{Failure, Result};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};

/// Answer the message that you read last, wherever it came from
#[derive(Args)]
pub struct Reply {
    /// The message, of at most 1 MiB; `-` reads standard input
    #[arg(default_value = "-", allow_hyphen_values = true)]
    pub body: String,
    #[command(flatten)]
    pub place: InScope,
}

impl Operation for Reply {
    const NAME: &'static str = "msg reply";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Sent;

    fn piped_text(&mut self) -> Option<&mut String> {
        Some(&mut self.body)
    }

    fn run(self, cx: &Context) -> Result<Sent> {
        let last = super::own_inbox(cx, &self.place)?.last_read()?;
        let last =
            last.ok_or_else(|| Failure::not_found("you have read no message to reply to", "use `pm msg send`"))?;
        let to = last.envelope.reply_to.ok_or_else(|| {
            Failure::conflict(
                format!("{} is not an agent that a reply could reach", last.envelope.from),
                "answer in your own conversation, or ask the person with `pm feat status blocked`",
            )
        })?;
        Send::now(&after_renames(cx, to, last.envelope.sent)?, self.body).run(cx)
    }
}

/// Where the agent that had `address` at that `time` is now. Another feature may have taken the name since.
fn after_renames(cx: &Context, mut address: Address, time: Timestamp) -> Result<Address> {
    let Some(project) = cx.registry().find(&address.project)? else { return Ok(address) };
    for entry in project.journal_since(time)? {
        if matches!(&entry.change, Change::FeatureRenamed { from } if *from == address.scope) {
            address.scope = entry.scope;
        }
    }
    Ok(address)
}
