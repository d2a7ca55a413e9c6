//! What CI and reviewers have said of a pull request.

use serde::Deserialize;

use super::GitHub;
use crate::model::{Result, text};

const FAILED: [&str; 4] = ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"];
const PASSED: [&str; 3] = ["SUCCESS", "NEUTRAL", "SKIPPED"];
/// Anyone can comment on a public repository, and must not be able to set an agent to work by that.
const INSIDERS: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

pub struct Feedback {
    /// Whether there are checks, and all have passed.
    pub is_green: bool,
    /// Each failed check's name and address.
    pub failed_checks: Vec<String>,
    pub remarks: Vec<Remark>,
}

pub struct Remark {
    /// The same each time that it is fetched.
    pub id: String,
    pub text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Overview {
    status_check_rollup: Option<Vec<Check>>,
    reviews: Vec<Review>,
}

/// A check run, or under the aliases a commit status.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Check {
    #[serde(alias = "context")]
    name: String,
    #[serde(alias = "state")]
    conclusion: Option<String>,
    #[serde(alias = "targetUrl")]
    details_url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    author: Option<User>,
    author_association: String,
    body: String,
    state: String,
    submitted_at: Option<String>,
}

#[derive(Deserialize)]
struct LineComment {
    id: u64,
    user: Option<User>,
    author_association: String,
    path: String,
    line: Option<u64>,
    original_line: Option<u64>,
    diff_hunk: String,
    body: String,
}

#[derive(Deserialize)]
struct User {
    login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

impl GitHub {
    pub fn feedback(&self, number: u64) -> Result<Feedback> {
        let overview: Overview =
            self.json(&["pr", "view", "--json", "statusCheckRollup,reviews", "--", &number.to_string()])?;
        let comments =
            self.run(&["api", "--paginate", &format!("repos/{{owner}}/{{repo}}/pulls/{number}/comments")], "")?;
        // Each page is an array of its own.
        let pages = serde_json::Deserializer::from_str(&comments).into_iter::<Vec<LineComment>>();
        let comments = pages.collect::<Result<Vec<_>, _>>().map_err(super::unreadable)?.into_iter().flatten();
        let reviews = overview.reviews.into_iter().filter_map(Review::remark);
        let checks = overview.status_check_rollup.unwrap_or_default();
        Ok(Feedback {
            is_green: !checks.is_empty()
                && checks.iter().all(|check| PASSED.contains(&check.conclusion.as_deref().unwrap_or_default())),
            failed_checks: checks.into_iter().filter_map(Check::failure).collect(),
            remarks: reviews.chain(comments.filter(LineComment::is_welcome).map(LineComment::remark)).collect(),
        })
    }
}

impl Check {
    fn failure(self) -> Option<String> {
        let has_failed = FAILED.contains(&self.conclusion.as_deref()?);
        has_failed.then(|| format!("{} {}", self.name, self.details_url.unwrap_or_default()))
    }
}

impl Review {
    /// An approval asks for nothing.
    fn remark(self) -> Option<Remark> {
        let (author, at) = (login(self.author), self.submitted_at?);
        let verb = match &*self.state {
            _ if !INSIDERS.contains(&&*self.author_association) => return None,
            "CHANGES_REQUESTED" => "asks for changes",
            "COMMENTED" if !self.body.trim().is_empty() => "comments",
            _ => return None,
        };
        Some(Remark { id: format!("{author} {at}"), text: format!("{author} {verb}:\n{}", self.body) })
    }
}

impl LineComment {
    /// A bot comments only where it has been installed.
    fn is_welcome(&self) -> bool {
        INSIDERS.contains(&&*self.author_association)
            || self.user.as_ref().is_some_and(|user| user.kind.as_deref() == Some("Bot"))
    }

    fn remark(self) -> Remark {
        let line = self.line.or(self.original_line).map_or_default(|line| format!(":{line}"));
        let code = text::fenced(&text::tail(&self.diff_hunk, 4), "diff");
        Remark {
            id: self.id.to_string(),
            text: format!("{} on {}{line}:\n{code}{}", login(self.user), self.path, self.body),
        }
    }
}

/// A deleted account has none.
fn login(user: Option<User>) -> String {
    user.map_or_else(|| "someone".into(), |user| user.login)
}
