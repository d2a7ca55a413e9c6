use clap::Args;

use super::{Held, InFile};
use crate::model::Result;
use crate::ops::{Context, Operation, Unasked};

/// List every setting that the project's file and the global one hold
#[derive(Args)]
pub struct List {
    /// Only the keys under this one, such as agents
    pub prefix: Option<String>,
    #[command(flatten)]
    pub file: InFile,
}

impl Operation for List {
    const NAME: &'static str = "config list";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Vec<Held>;

    fn run(self, cx: &Context) -> Result<Vec<Held>> {
        let project = self.file.reading(cx)?;
        cx.or_warn(cx.config(project.as_ref()));
        let mut held = super::held(cx, project.as_ref())?;
        held.retain(|held| {
            self.prefix.as_ref().is_none_or(|prefix| format!("{}.", held.key).starts_with(&format!("{prefix}.")))
        });
        Ok(held)
    }
}
