use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;

use crate::model::Result;
use crate::ops::context::InScope;
use crate::ops::{Context, Operation, Unasked, sideline};
use crate::store::hooks::Hook;

/// Run a lifecycle hook again. If it passes, or its script is gone, its failure leaves the scope's row
#[derive(Args)]
pub struct RunHook {
    #[arg(value_parser = PossibleValuesParser::new(["post-create", "post-merge", "pre-delete", "restore"]).try_map(|word| word.parse::<Hook>()))]
    pub hook: Hook,
    #[command(flatten)]
    pub place: InScope,
}

#[derive(Debug, Serialize)]
pub struct HookStarted {
    pub hook: String,
    pub scope: String,
    /// False if there is no such script.
    pub started: bool,
}

impl Operation for RunHook {
    const NAME: &'static str = "feat hook";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = HookStarted;

    fn run(self, cx: &Context) -> Result<HookStarted> {
        let (project, scope) = cx.scope(&self.place)?;
        let started =
            sideline::start_hook(cx, &project, &scope, self.hook, (self.hook == Hook::PostMerge).then_some(""))?;
        Ok(HookStarted { hook: self.hook.to_string(), scope: scope.name, started })
    }
}
