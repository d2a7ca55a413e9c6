use clap::Args;

use super::Linked;
use crate::model::{Failure, Result};
use crate::ops::feat::OnFeature;
use crate::ops::{Context, Operation, Unasked};

/// Push a feature and mark its draft pull request as ready for review
#[derive(Args)]
pub struct Ready {
    #[command(flatten)]
    pub feature: OnFeature,
}

impl Operation for Ready {
    const NAME: &'static str = "feat pr ready";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Linked;

    fn run(self, cx: &Context) -> Result<Linked> {
        let (project, scope) = self.feature.find(cx)?;
        super::review::check_is_no_review(&scope)?;
        let (github, pr) = (super::github(&project), super::existing(&project, &scope)?);
        if let Some(ending) = pr.ending() {
            return Err(Failure::conflict(ending, "open another with `pm feat pr create`"));
        }
        super::push(cx, &project, &scope)?;
        if pr.is_draft {
            github.mark_ready(pr.number)?;
        }
        super::link(cx, &project, &scope, github.pull(&pr.number.to_string())?.standing())
    }
}
