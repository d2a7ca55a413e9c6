use clap::Args;
use serde::Serialize;

use super::OnState;
use crate::model::sync::gate::Pending;
use crate::model::sync::{CONFIG, vet};
use crate::model::{Failure, Result, text};
use crate::ops::{Context, Operation, Unasked};
use crate::store::file;
use crate::store::sync::Synced;

/// Show the hooks, commands and permissions that pulls have brought, and let them take effect
///
/// Until then this machine goes on with what it had. With no terminal it only shows them, unless you add --yes.
#[derive(Args)]
pub struct Accept {
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Keep what this machine has instead. The next push offers that to the others
    #[arg(long)]
    pub reject: bool,
    #[command(flatten)]
    pub state: OnState,
    /// What the person was asked about.
    #[arg(skip)]
    pub shown: Option<Vec<Pending>>,
}

#[derive(Debug, Serialize)]
pub struct Accepted {
    pub changes: Vec<Pending>,
    /// `accepted`, `rejected` or `held`.
    pub outcome: &'static str,
    #[serde(skip)]
    pub were_shown: bool,
}

impl Operation for Accept {
    const NAME: &'static str = "state accept";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Accepted;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        let pending = self.state.find(cx)?.store().pending()?;
        self.shown = (has_terminal && !self.yes && !pending.is_empty()).then_some(pending);
        let verb = if self.reject { "Reject" } else { "Accept" };
        Ok(self
            .shown
            .as_ref()
            .map(|shown| format!("{}\n{verb} {}?", describe(shown), text::count(shown.len(), "change"))))
    }

    fn run(self, cx: &Context) -> Result<Accepted> {
        let (replica, were_shown) = (self.state.find(cx)?, self.shown.is_some());
        let store = replica.store();
        if !(self.yes || were_shown) {
            return Ok(Accepted { changes: store.pending()?, outcome: "held", were_shown });
        }
        if !cx.caller.is_person() {
            let hint = format!("ask the person to run `{}` in a shell of their own", replica.command("accept"));
            return Err(Failure::conflict("an agent cannot accept or reject what a pull has brought", hint));
        }
        let _lock = store.lock()?;
        replica.exclusively(|| {
            let (_locks, changes) = (store.lock_files()?, store.pending()?);
            if self.shown.is_some_and(|shown| shown != changes) {
                return Err(Failure::conflict("what waits has changed since it was shown", "run this again"));
            }
            if !self.reject {
                put_into_effect(&store)?;
            }
            store.update_ledger(|ledger| ledger.held.clear())?;
            Ok(Accepted { changes, outcome: if self.reject { "rejected" } else { "accepted" }, were_shown })
        })
    }
}

fn put_into_effect(store: &Synced) -> Result<()> {
    let mut texts = Vec::new();
    for (path, held) in store.ledger()?.held {
        let text = held.onto(&path, file::read(&store.dir().join(&path))?.as_deref());
        if let Some(Err(why)) = text.as_ref().filter(|_| path == CONFIG).map(|text| vet::config(text, store.tier())) {
            let cause = format!("nothing was accepted, since this pm could not read the settings then: {why}");
            return Err(Failure::invalid(cause, "update pm, or correct them on the other machine and pull again"));
        }
        texts.push((path, text));
    }
    texts.iter().try_for_each(|(path, text)| store.write(path, text.as_deref()))
}

/// Each in full, with a mark for anything that a terminal would hide.
pub fn describe(changes: &[Pending]) -> String {
    let one = |Pending { name, now, wanted }: &Pending| {
        let [now, wanted] =
            [now, wanted].map(|side| side.as_ref().map_or_default(|text| format!("{}\n", text.trim_end())));
        let (old, new): (Vec<_>, Vec<_>) =
            (now.split_terminator('\n').collect(), wanted.split_terminator('\n').collect());
        let steps = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
        let changes = steps.iter().flat_map(|step| step.iter_changes(&old, &new));
        let lines = changes.map(|change| format!("\n  {} {}", change.tag(), text::visible(change.value())));
        text::visible(name) + &lines.collect::<String>()
    };
    changes.iter().map(one).collect::<Vec<_>>().join("\n")
}
