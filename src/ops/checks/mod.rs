//! The project's own tests, run on a commit.

mod claim;
mod run;
mod suggest;

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

pub use claim::{Claim, call_for};
pub use run::{Case, judge};
pub use suggest::{Suggestion, suggest};

use super::feat::OnFeature;
use super::{Context, Operation, Unasked, state};
use crate::git::Git;
use crate::model::check::{Fault, Gate, Setback, Verdict};
use crate::model::config::Config;
use crate::model::scope::Scope;
use crate::model::setting::CHECKS;
use crate::model::sync::gate::Pending;
use crate::model::{Failure, Result, text};
use crate::store::{Project, file};

/// Run the project's checks now, on a feature's last commit, in a checkout of their own
///
/// The command is the setting checks.command. pm also runs it by itself whenever a feature becomes ready.
#[derive(Args, Default)]
pub struct Check {
    #[command(flatten)]
    pub feature: OnFeature,
    /// What to make the project's checks first.
    #[arg(skip)]
    pub adopts: Option<Suggestion>,
}

#[derive(Debug, Serialize)]
pub struct Judged {
    pub name: String,
    pub commit: String,
    pub verdict: Verdict,
    pub fault: Option<Fault>,
    pub log: PathBuf,
    /// The agent that the failure went back to.
    pub told: Option<String>,
}

impl Operation for Check {
    const NAME: &'static str = "feat check";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Judged;

    fn question(&mut self, cx: &Context, has_terminal: bool) -> Result<Option<String>> {
        let (project, _) = self.feature.find(cx)?;
        check_are_accepted(cx, &project)?;
        let is_first_use = has_terminal && cx.config(Some(&project))?.recipe().is_none();
        self.adopts = is_first_use.then(|| suggest(&project)).flatten();
        Ok(self
            .adopts
            .as_ref()
            .map(|suggestion| format!("This project has no checks yet. Use {suggestion} from now on?")))
    }

    fn run(self, cx: &Context) -> Result<Judged> {
        let (project, scope) = self.feature.find(cx)?;
        self.adopts.map_or(Ok(()), |suggestion| suggestion.adopt(cx, &project))?;
        let recipe = cx.config(Some(&project))?.recipe().ok_or_else(|| unset(&project))?;
        let own = Some(Git::at(project.worktree(&scope.name))).filter(|own| own.dir.join(".git").exists());
        if let Some(paths) = own.map(|own| own.uncommitted()).transpose()?.filter(|paths| !paths.is_empty()) {
            let cause = format!("these are not committed, so they are not checked: {}", text::some_of(&paths));
            cx.warn(Failure::conflict(cause, "commit them, and check again"));
        }
        Claim::now(cx, &project, &scope, recipe)?.carry_out(cx)
    }
}

/// Print the output of a feature's last checks, up to its last MiB
#[derive(Args)]
pub struct Log {
    #[command(flatten)]
    pub feature: OnFeature,
}

#[derive(Debug, Serialize)]
pub struct Logged {
    pub path: PathBuf,
    pub text: String,
}

impl Operation for Log {
    const NAME: &'static str = "feat check-log";
    const UNASKED: Unasked = Unasked::AnyAgent;
    type Output = Logged;

    fn run(self, cx: &Context) -> Result<Logged> {
        let (project, scope) = self.feature.find(cx)?;
        let path = project.checks().log_path(&scope);
        let never = || Failure::not_found(format!("`{}` has not been checked", scope.name), "run `pm feat check`");
        Ok(Logged { text: file::read(&path)?.ok_or_else(never)?, path })
    }
}

/// Says that a project has no checks, and what they could be.
pub fn unset(project: &Project) -> Failure {
    let hint = suggest(project)
        .map_or_else(|| format!("pm config set {CHECKS} 'your test command'"), |found| found.commands());
    Failure::not_found(format!("the project `{}` has no checks", project.name), hint)
}

/// While other checks than this machine's wait to be accepted, nothing may land as if there were none.
pub fn check_are_accepted(cx: &Context, project: &Project) -> Result<()> {
    state::check_accepted(cx, project, Pending::is_about_checks)
}

/// Refuses `tip` if its checks failed, or have yet to say.
pub fn vet(cx: &Context, project: &Project, scope: &Scope, tip: &str, config: &Config) -> Result<()> {
    check_are_accepted(cx, project)?;
    let (name, recipe) = (&scope.name, config.recipe().map(|recipe| recipe.digest()));
    let checked =
        scope.checked.as_ref().filter(|checked| checked.commit == tip && Some(&checked.recipe) == recipe.as_ref());
    let failed_merged = |back: &Setback| back.commit == tip && back.gate == Gate::MergedChecks && recipe.is_some();
    let (how, next) = match checked.map(|checked| checked.verdict) {
        _ if scope.setback.as_ref().is_some_and(failed_merged) => {
            ("failed once it was merged".into(), "see `pm feat check-log`, or queue it again")
        }
        None | Some(Verdict::Passed) => return Ok(()),
        Some(Verdict::Running) if project.checks().is_claimed(scope) => {
            (Verdict::Running.to_string(), "wait, or use `pm queue add`")
        }
        Some(Verdict::Running | Verdict::CutShort) => (Verdict::CutShort.to_string(), "run `pm feat check`"),
        Some(verdict @ Verdict::Failed) => (verdict.to_string(), "see `pm feat check-log`"),
        Some(verdict @ Verdict::BaseFails) => {
            (verdict.to_string(), "once the base is mended, use `pm feat update` or `pm queue add`")
        }
    };
    Err(Failure::conflict(format!("the checks of `{name}` {how}"), format!("{next}; --force merges it all the same")))
}

fn overtaken() -> Failure {
    Failure::conflict("the checks were stopped, since the feature or the command has changed", "run them again")
}
