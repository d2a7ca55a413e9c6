//! One run of the checks, and whose fault it is if they fail.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::git::Git;
use crate::model::check::{Fault, Recipe, Verdict};
use crate::model::scope::{MAIN, Scope};
use crate::model::{IoContext, Result, text};
use crate::ops::feat::create;
use crate::ops::{Context, sideline};
use crate::store::{Project, file};
use crate::sys::script;

struct Trial<'a> {
    cx: &'a Context,
    project: &'a Project,
    scope: &'a Scope,
    recipe: &'a Recipe,
    git: Git,
    dir: &'a Path,
}

/// Checks `commit`, and if that fails `base` too, unless that is known to pass. It waits for a free checkout.
pub fn judge(
    cx: &Context,
    (project, scope): (&Project, &Scope),
    recipe: &Recipe,
    commit: &str,
    base: Option<&str>,
) -> Result<(Verdict, Option<Fault>)> {
    let bench = project.checks().bench(recipe.parallel)?;
    let trial = Trial { cx, project, scope, recipe, git: Git::at(project.worktree(MAIN)), dir: &bench.dir };
    let (ending, log) = trial.run(commit)?;
    file::write(&project.checks().log_path(scope), &log)?;
    let Some(ending) = ending else { return Ok((Verdict::Passed, None)) };
    let fails = |base| Ok(!project.checks().has_passed(&trial.key(base)?) && trial.run(base)?.0.is_some());
    let verdict = if base.map_or(Ok(false), fails)? { Verdict::BaseFails } else { Verdict::Failed };
    Ok((verdict, Some(Fault::new(ending, &log))))
}

impl Trial<'_> {
    /// How it went wrong, if it did, and all that it printed.
    fn run(&self, commit: &str) -> Result<(Option<String>, String)> {
        self.prepare(commit)?;
        let mut environment = sideline::environment(self.cx, self.project, self.scope, "")?;
        ["PM_WORKTREE", "PWD"].into_iter().for_each(|name| environment.set(name, self.dir));
        let (start, limit, mut log) = (Instant::now(), self.recipe.timeout.unwrap_or(Duration::MAX), String::new());
        for step in self.recipe.setup.iter().chain([&self.recipe.command]) {
            let ran =
                script::run(step, self.dir, &environment, limit.saturating_sub(start.elapsed())).cannot("run sh")?;
            self.project.check_is_here()?;
            log += &ran.output;
            let how = match ran.status.map(|status| (status, status.code())) {
                Some((_, Some(0))) => continue,
                Some((_, Some(code))) => format!("exited with code {code}"),
                Some((status, None)) => format!("was ended by {status}"),
                None => format!("was stopped after {:#}", jiff::SignedDuration::try_from(limit).unwrap_or_default()),
            };
            return Ok((Some(format!("`{}` {how}", text::fit(&text::summary(step), 80))), log));
        }
        self.project.checks().note_pass(self.key(commit)?).map(|()| (None, log))
    }

    /// A checkout that a test or a crash has broken is made anew.
    fn prepare(&self, commit: &str) -> Result<()> {
        let check_out = || self.git.check_out_for_tests(self.dir, commit);
        check_out().or_else(|_| file::erase_tree(self.dir).and_then(|()| check_out()))?;
        create::copy_included(self.project, self.dir, true)
    }

    /// By its files, so that a merge which was checked before it was made counts.
    fn key(&self, commit: &str) -> Result<String> {
        Ok(format!("{} {}", self.git.tree_of(commit)?, self.recipe.digest()))
    }
}
