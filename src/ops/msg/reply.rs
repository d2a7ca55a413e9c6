use clap::Args;

use super::{Send, Sent};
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
        Send::now(&to, self.body).run(cx)
    }
}
