//! How far the person has got in reading a feature, and what they have yet to tell its team.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::diff::{FileChange, Line, Side};
use super::text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// The [`FileChange::state`] of each file when it was marked as seen.
    pub seen: BTreeMap<String, String>,
    pub comments: Vec<Comment>,
    /// A commit of the files as they were when the last review ended.
    pub reviewed: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    #[serde(flatten)]
    pub spot: Spot,
    pub text: String,
}

/// What a comment is about. With no lines it is the whole file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub path: String,
    pub side: Side,
    /// The first and the last.
    pub lines: Option<(u32, u32)>,
    /// Those lines as they were then, each after its sign in the diff.
    pub code: String,
}

impl Review {
    pub fn has_seen(&self, file: &FileChange) -> bool {
        self.seen.get(&file.path) == Some(&file.state())
    }

    /// Replaces what was said of the same code. No text only takes that away, or else what was said of those lines.
    pub fn say(&mut self, comment: Comment) {
        let is_here = |old: &Comment| old.spot.label() == comment.spot.label();
        let same = self
            .comments
            .iter()
            .position(|old| is_here(old) && old.spot.lines_quoted().eq(comment.spot.lines_quoted()));
        let outdated = || self.comments.iter().position(is_here).filter(|_| comment.text.is_empty());
        same.or_else(outdated).map(|place| self.comments.remove(place));
        self.comments.extend(Some(comment).filter(|comment| !comment.text.is_empty()));
        self.comments.sort_by(|a, b| (&a.spot.path, a.spot.lines).cmp(&(&b.spot.path, b.spot.lines)));
    }

    pub fn message(&self) -> String {
        let one = |(number, Comment { spot, text }): (usize, &Comment)| {
            let code = if spot.code.is_empty() { String::new() } else { text::fenced(&spot.code, "diff") + "\n" };
            format!("\n## {number}. {}\n\n{code}{text}\n", spot.label())
        };
        format!(
            "I have reviewed your change and have {}. See to each, commit, and then set the feature ready again.\n{}",
            text::count(self.comments.len(), "comment"),
            (1..).zip(&self.comments).map(one).collect::<String>()
        )
    }
}

impl Spot {
    /// How much of a long range goes with a comment.
    const QUOTED_LINES: usize = 40;

    /// It is in the file as it is now, unless all of `lines` were removed.
    pub fn of(path: &str, lines: &[&Line]) -> Self {
        let lines: Vec<_> = lines.iter().filter(|line| !line.is_heading()).collect();
        let is_removal = !lines.is_empty() && lines.iter().all(|line| line.only_on() == Some(Side::Old));
        let side = if is_removal { Side::Old } else { Side::New };
        let numbers = || lines.iter().filter_map(|line| line.number(side));
        let quote = |line: &&&Line| format!("{}{}", line.sign(), text::head(&line.text, 400));
        let mut code: Vec<_> = lines.iter().map(quote).collect();
        if code.len() > Self::QUOTED_LINES {
            code.splice(Self::QUOTED_LINES / 2..=code.len() - Self::QUOTED_LINES / 2, ["…".into()]);
        }
        Self { path: path.into(), side, lines: numbers().min().zip(numbers().max()), code: code.join("\n") }
    }

    /// Such as `src/cart.js:12-14`.
    pub fn label(&self) -> String {
        let removed = if self.side == Side::Old { " (removed lines)" } else { "" };
        match self.lines {
            None => self.path.clone(),
            Some((first, last)) if first == last => format!("{}:{first}{removed}", self.path),
            Some((first, last)) => format!("{}:{first}-{last}{removed}", self.path),
        }
    }

    /// Whether `line` is its last, and still reads as it did.
    pub fn ends_at(&self, line: &Line) -> bool {
        let is_quoted = || self.lines_quoted().any(|quoted| quoted == text::head(&line.text, 400));
        self.lines.is_some_and(|(_, last)| line.number(self.side) == Some(last)) && is_quoted()
    }

    /// Whether it has all the code of `other`, as that reads now.
    pub fn quotes(&self, other: &Self) -> bool {
        other.lines_quoted().all(|line| self.lines_quoted().any(|quoted| quoted == line))
    }

    /// Without their signs.
    fn lines_quoted(&self) -> impl Iterator<Item = &str> {
        self.code.lines().filter_map(|line| line.get(1..))
    }
}
