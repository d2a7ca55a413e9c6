//! The only code that touches GitHub, through the `gh` command.

mod feedback;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::feedback::Feedback;
use crate::model::pull_request::{PullRequest, State};
use crate::model::{Failure, Result, text};
use crate::sys::process;

const ANSWERS_WITHIN: Duration = Duration::from_secs(120);
/// gh's exit code when nobody is logged in.
const LOGGED_OUT: i32 = 4;
const PR_FIELDS: &str =
    "number,url,state,isDraft,reviewDecision,headRefOid,baseRefName,isCrossRepository,mergeCommit,title,body";

/// gh, run in a checkout, from whose remotes it learns the repository.
pub struct GitHub {
    pub dir: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Pull {
    number: u64,
    url: String,
    state: State,
    is_draft: bool,
    review_decision: Option<String>,
    head_ref_oid: String,
    is_cross_repository: bool,
    merge_commit: Option<Commit>,
    pub base_ref_name: String,
    pub title: String,
    pub body: String,
}

#[derive(Deserialize)]
struct Commit {
    oid: String,
}

#[derive(Deserialize)]
pub struct Issue {
    pub url: String,
    pub title: String,
    pub body: String,
}

impl Pull {
    pub fn standing(&self) -> PullRequest {
        PullRequest {
            number: self.number,
            url: self.url.clone(),
            state: self.state,
            is_draft: self.is_draft,
            is_approved: self.review_decision.as_deref() == Some("APPROVED"),
            head: self.head_ref_oid.clone(),
            base: Some(self.base_ref_name.clone()),
            merge_commit: self.merge_commit.as_ref().map(|commit| commit.oid.clone()),
        }
    }
}

impl GitHub {
    /// By its number or address.
    pub fn pull(&self, which: &str) -> Result<Pull> {
        self.json(&["pr", "view", "--json", PR_FIELDS, "--", which])
    }

    /// All that a branch of that name has had, the latest first. Those from forks are left out.
    pub fn pulls_of(&self, branch: &str) -> Result<Vec<PullRequest>> {
        let pulls: Vec<Pull> = self.json(&["pr", "list", "--head", branch, "--state", "all", "--json", PR_FIELDS])?;
        Ok(pulls.iter().filter(|pull| !pull.is_cross_repository).map(Pull::standing).collect())
    }

    pub fn create_pull(&self, (branch, base): (&str, &str), title: &str, body: &str, is_draft: bool) -> Result<Pull> {
        let create = ["pr", "create", "--head", branch, "--base", base, "--title", title, "--body-file", "-"];
        let printed = self.run(&[&create[..], if is_draft { &["--draft"] } else { &[] }].concat(), body)?;
        self.pull(printed.lines().last().unwrap_or(branch))
    }

    pub fn edit_pull(&self, number: u64, title: Option<&str>, body: Option<&str>) -> Result<()> {
        let number = number.to_string();
        let flags = [title.map(|title| ["--title", title]), body.map(|_| ["--body-file", "-"])];
        let args: Vec<_> = ["pr", "edit", &number].into_iter().chain(flags.into_iter().flatten().flatten()).collect();
        self.run(&args, body.unwrap_or_default()).map(drop)
    }

    pub fn mark_ready(&self, number: u64) -> Result<()> {
        self.run(&["pr", "ready", &number.to_string()], "").map(drop)
    }

    pub fn issue(&self, which: &str) -> Result<Issue> {
        self.json(&["issue", "view", "--json", "url,title,body", "--", which])
    }

    fn json<T: DeserializeOwned>(&self, args: &[&str]) -> Result<T> {
        serde_json::from_str(&self.run(args, "")?).map_err(unreadable)
    }

    fn run(&self, args: &[&str], input: &str) -> Result<String> {
        let mut gh = Command::new("gh");
        gh.args(args)
            .current_dir(&self.dir)
            .env("GH_PROMPT_DISABLED", "1")
            .env_remove("GH_FORCE_TTY")
            .env_remove("CLICOLOR_FORCE");
        let output = process::output_within(&mut gh, input, ANSWERS_WITHIN).map_err(|error| {
            Failure::system(
                format!("cannot run gh: {error}"),
                "this command needs GitHub's gh installed and able to reach GitHub",
            )
        })?;
        let said = text::tail(&String::from_utf8_lossy(&output.stderr), 6);
        match output.status.code() {
            Some(0) => Ok(String::from_utf8_lossy_owned(output.stdout)),
            Some(LOGGED_OUT) => Err(Failure::conflict("gh is not logged in", "run `gh auth login`, then retry")),
            _ => Err(Failure::system(format!("gh failed: {said}"), "fix what gh reports, then retry")),
        }
    }
}

fn unreadable(error: serde_json::Error) -> Failure {
    Failure::system(format!("cannot read gh's answer: {error}"), "install gh 2.23 or later")
}
