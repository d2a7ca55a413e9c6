use super::{Present, lines, table};
use crate::ops::search::{Found, Hit};

impl Present for Found {
    fn present(&self) -> String {
        let row = |Hit { agent, mail_from, excerpt, .. }: &Hit| {
            let source = mail_from.as_ref().map_or_else(|| "conversation".into(), |from| format!("mail from {from}"));
            [agent.seen_from(""), source, excerpt.clone()]
        };
        let more = self.has_more.then(|| "There are older matches; raise --limit to see them.".into());
        lines([table(self.hits.iter().map(row), "No conversation or mail holds that.")].into_iter().chain(more))
    }
}
