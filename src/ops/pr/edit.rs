use clap::{ArgGroup, Args};

use super::Linked;
use crate::model::Result;
use crate::ops::feat::OnFeature;
use crate::ops::{Context, Operation, Unasked};

/// Change the title or the description of a feature's pull request
#[derive(Args)]
#[command(group = ArgGroup::new("change").args(["title", "body"]).required(true).multiple(true))]
pub struct Edit {
    #[command(flatten)]
    pub feature: OnFeature,
    #[arg(long)]
    pub title: Option<String>,
    /// The description; `-` reads standard input
    #[arg(long, allow_hyphen_values = true, value_name = "TEXT")]
    pub body: Option<String>,
}

impl Operation for Edit {
    const NAME: &'static str = "feat pr edit";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Linked;

    fn piped_text(&mut self) -> Option<&mut String> {
        self.body.as_mut()
    }

    fn run(self, cx: &Context) -> Result<Linked> {
        let (project, scope) = self.feature.find(cx)?;
        let pr = super::existing(&project, &scope)?;
        super::github(&project).edit_pull(pr.number, self.title.as_deref(), self.body.as_deref())?;
        super::link(cx, &project, &scope, pr)
    }
}
