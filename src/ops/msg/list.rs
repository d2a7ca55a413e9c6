use clap::Args;
use jiff::Timestamp;
use serde::Serialize;

use crate::model::{Result, text};
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked};

/// List your inbox, marking what is unread
#[derive(Args)]
pub struct List {
    /// Only this sender: an address, or enough of its start
    #[arg(long, value_name = "SENDER")]
    pub from: Option<String>,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    pub from: String,
    pub index: u64,
    pub sent: Timestamp,
    pub unread: bool,
    pub first_line: String,
}

impl Operation for List {
    const NAME: &'static str = "msg list";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Vec<Listed>;

    fn run(self, cx: &Context) -> Result<Vec<Listed>> {
        let inbox = &super::own_inbox(cx, &self.place)?;
        let queues = inbox.queues()?;
        let queues = if let Some(from) = &self.from { vec![super::read::pick(queues, from)?] } else { queues };
        let listed = queues.iter().flat_map(|queue| {
            (1..=queue.tally.sent).map(move |index| {
                let message = inbox.load(&queue.sender, index)?;
                let (unread, first_line) = (index > queue.tally.read, text::summary(&message.body));
                Ok(Listed { from: message.envelope.from, index, sent: message.envelope.sent, unread, first_line })
            })
        });
        Ok(cx.readable(listed))
    }
}
