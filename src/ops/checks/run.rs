//! One run of the checks, and whose fault it is if they fail.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::git::Git;
use crate::model::check::{Fault, Recipe, Verdict};
use crate::model::config::Config;
use crate::model::scope::{MAIN, Scope};
use crate::model::{IoContext, Result, text};
use crate::ops::feat::create;
use crate::ops::{Context, sideline};
use crate::store::{Project, file};
use crate::sys::script;

/// What is to be checked.
pub struct Case<'a> {
    pub project: &'a Project,
    pub scope: &'a Scope,
    pub recipe: &'a Recipe,
    pub commit: &'a str,
    /// What it builds on.
    pub base: Option<&'a str>,
    /// Asked now and then, so that a run whose result would be of no use holds up no other.
    pub is_wanted: &'a dyn Fn() -> bool,
}

struct Trial<'a> {
    cx: &'a Context,
    case: &'a Case<'a>,
    git: Git,
    dir: &'a Path,
}

/// Waits for a free checkout and runs the checks there. None if they stopped being wanted.
pub fn judge(cx: &Context, case: &Case) -> Result<Option<(Verdict, Option<Fault>)>> {
    let bench = case.project.checks().bench(case.recipe.parallel)?;
    let trial = Trial { cx, case, git: Git::at(case.project.worktree(MAIN)), dir: &bench.dir };
    let judgement = trial.judge();
    trial.is_wanted().then_some(judgement).transpose()
}

impl Trial<'_> {
    /// A base that fails too may only have met what an earlier run left, so it is tried in a fresh checkout.
    fn judge(&self) -> Result<(Verdict, Option<Fault>)> {
        let Case { project, recipe, base, .. } = self.case;
        let fails = |base| Result::<_>::Ok(self.run(base)?.0.is_some());
        let Some(fault) = self.run_own()? else { return Ok((Verdict::Passed, None)) };
        let Some(base) = base.map(|base| fails(base).map(|fails| fails.then_some(base))).transpose()?.flatten() else {
            return Ok((Verdict::Failed, Some(fault)));
        };
        let run = format!("{base} {}", recipe.digest());
        if project.checks().is_known_to_fail(&run) || file::erase_tree(self.dir).and_then(|()| fails(base))? {
            return project.checks().note_failing(&run).map(|()| (Verdict::BaseFails, Some(fault)));
        }
        self.run_own().map(|fault| (if fault.is_some() { Verdict::Failed } else { Verdict::Passed }, fault))
    }

    fn run_own(&self) -> Result<Option<Fault>> {
        let (ending, log) = self.run(self.case.commit)?;
        file::write(&self.case.project.checks().log_path(self.case.scope), &log)?;
        Ok(ending.map(|ending| Fault::new(ending, &log)))
    }

    /// How it went wrong, if it did, and all that it printed.
    fn run(&self, commit: &str) -> Result<(Option<String>, String)> {
        self.check_is_wanted().and_then(|()| self.prepare(commit))?;
        // The checkout has ports of its own, since the feature's may be in use by its app.
        let scope = Scope { id: self.dir.display().to_string(), ..self.case.scope.clone() };
        let mut environment = sideline::environment(self.cx, self.case.project, &scope, "")?;
        ["PM_WORKTREE", "PWD"].into_iter().for_each(|name| environment.set(name, self.dir));
        let (start, limit, mut log) =
            (Instant::now(), self.case.recipe.timeout.unwrap_or(Duration::MAX), String::new());
        for step in self.case.recipe.setup.iter().chain([&self.case.recipe.command]) {
            let ran = script::run(step, self.dir, &environment, || start.elapsed() < limit && self.is_wanted())
                .cannot("run sh")?;
            self.check_is_wanted()?;
            log += &ran.output;
            let how = match ran.status.map(|status| (status, status.code())) {
                Some((_, Some(0))) => continue,
                Some((_, Some(code))) => format!("exited with code {code}"),
                Some((status, None)) => format!("was ended by {status}"),
                None => format!("was stopped after {:#}", jiff::SignedDuration::try_from(limit).unwrap_or_default()),
            };
            return Ok((Some(format!("`{}` {how}", text::fit(&text::summary(step), 80))), log));
        }
        Ok((None, log))
    }

    /// Not once the person has changed the command, as they would for one that hangs.
    fn is_wanted(&self) -> bool {
        let is_replaced = |config: Config| config.recipe().is_none_or(|now| now.digest() != self.case.recipe.digest());
        (self.case.is_wanted)() && !self.cx.config(Some(self.case.project)).is_ok_and(is_replaced)
    }

    fn check_is_wanted(&self) -> Result<()> {
        self.is_wanted().ok_or_else(super::overtaken)
    }

    /// A checkout that a test or a crash has broken is made anew.
    fn prepare(&self, commit: &str) -> Result<()> {
        let check_out = || self.git.check_out_for_tests(self.dir, commit);
        check_out().or_else(|_| file::erase_tree(self.dir).and_then(|()| check_out()))?;
        create::copy_included(self.case.project, self.dir, true)
    }
}
