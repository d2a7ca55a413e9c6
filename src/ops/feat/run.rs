use clap::Args;
use serde::Serialize;

use super::OnFeature;
use crate::model::{Failure, Result};
use crate::ops::{Context, Operation, Unasked, sideline};
use crate::store::ports;

/// Start the project's run.command in a feature's `run` window, with ports of its own in PM_PORT
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Running {
    pub scope: String,
    pub command: String,
    pub port: u16,
}

impl Operation for Run {
    const NAME: &'static str = "feat run";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Running;

    fn run(self, cx: &Context) -> Result<Running> {
        let (project, scope) = cx.scope(&self.feature.place.or_feature(self.feature.feature))?;
        let command = cx.config(Some(&project))?.first(|file| file.run.command.clone()).ok_or_else(|| {
            Failure::not_found(
                "the project has no run.command",
                "set one: pm config set run.command 'npm run dev -- --port $PM_PORT'",
            )
        })?;
        sideline::start_program(cx, &project, &scope, &command)?;
        Ok(Running { port: ports::of(&cx.dirs, &scope)?, scope: scope.name, command })
    }
}
