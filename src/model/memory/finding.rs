//! The separate things that reports and comments say, and which of them are the same.

use serde::{Deserialize, Serialize};

use super::note::{Comment, Report};
use super::{has_tags, one_line, relevance, words};

/// One word of these more or less turns a sentence round.
const TURNING: &str = "no not never without avoid stop only except unless cannot remove drop disable skip forbid disallow \
    deny reject ignore omit prevent deprecate revert can could may might optionally";
/// Signs that change a statement, and the words that stand for them.
const SIGNS: [(&str, &str); 7] = [
    ("n't", " not"),
    ("n’t", " not"),
    (">=", " not under "),
    ("<=", " not over "),
    ("!=", " not equal "),
    ("<", " under "),
    (">", " over "),
];
/// Shorter words that differ by a letter are other words.
const SHORTEST_WITH_TYPO: usize = 7;

words! {
    /// What a finding calls for: nothing, a decision on record, work, or settling a disagreement.
    Sort { #[default] Note, Decision, Gap, Conflict, }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub sort: Sort,
    pub text: String,
    /// The id of the report or comment.
    pub source: String,
    pub task: String,
}

/// Findings that say one thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Group {
    pub sort: Sort,
    pub title: String,
    pub findings: Vec<Finding>,
}

/// A model's view that some groups, given by their numbers from 1, belong together.
#[derive(Debug, Deserialize)]
pub struct Cluster {
    pub members: Vec<usize>,
    pub kind: Sort,
    pub title: String,
}

/// The words of a sentence that carry its meaning, in their order.
#[derive(Debug, PartialEq)]
pub struct Wording(Vec<String>);

impl Wording {
    pub fn of(text: &str) -> Self {
        let text = SIGNS.iter().fold(text.to_owned(), |text, (sign, words)| text.replace(sign, words));
        let is_idle = |word: &String| {
            relevance::is_filler(word) && !["and", "or", "to", "from"].contains(&word.as_str()) && !is_turning(word)
        };
        let singular = |word: String| {
            word.strip_suffix('s').filter(|stem| stem.len() > 2 && *stem != "http").map_or(word.clone(), Into::into)
        };
        Self(relevance::words(&text).into_iter().filter(|word| !is_idle(word)).map(singular).collect())
    }

    /// The same but for typos and a few added words. A word in place of another makes a different statement.
    pub fn is_near(&self, other: &Self) -> bool {
        let (short, long) = if self.0.len() <= other.0.len() { (&self.0, &other.0) } else { (&other.0, &self.0) };
        let (mut spare, mut rest) = (long.len() - short.len(), short.iter().peekable());
        // A word before the first is mostly another verb.
        if short.is_empty() || spare * 4 > long.len() || !is_same_word(&short[0], &long[0]) {
            return false;
        }
        long.iter().all(|word| {
            let may_be_added = || !is_turning(word) && !word.contains(|c: char| c.is_ascii_digit());
            rest.next_if(|next| is_same_word(next, word)).is_some()
                || (spare.checked_sub(1).inspect(|&left| spare = left).is_some() && may_be_added())
        })
    }
}

fn is_turning(word: &str) -> bool {
    TURNING.split_whitespace().any(|turning| turning == word)
}

fn is_same_word(one: &str, other: &str) -> bool {
    let may_have_typo = |word: &str| word.len() >= SHORTEST_WITH_TYPO && word.chars().all(char::is_alphabetic);
    let starts_alike = || one.chars().take(2).eq(other.chars().take(2));
    one == other
        || (may_have_typo(one) && may_have_typo(other) && starts_alike() && strsim::osa_distance(one, other) == 1)
}

pub fn of_report(report: &Report) -> impl Iterator<Item = Finding> {
    let lists = [
        (Sort::Decision, &report.decisions),
        (Sort::Note, &report.assumptions),
        (Sort::Note, &report.tradeoffs),
        (Sort::Gap, &report.gaps),
        (Sort::Conflict, &report.conflicts),
    ];
    let finding = |sort, text: &String| Finding {
        sort,
        text: one_line(text),
        source: report.id.clone(),
        task: report.task.clone(),
    };
    lists.into_iter().flat_map(move |(sort, texts)| texts.iter().map(move |text| finding(sort, text)))
}

/// A comment is a note, unless a tag says what it calls for.
pub fn of_comment(comment: &Comment) -> Finding {
    let is_tagged = |sort: &Sort| has_tags(&comment.tags, &[sort.to_string()]);
    let sort = [Sort::Conflict, Sort::Gap, Sort::Decision].into_iter().find(is_tagged).unwrap_or_default();
    Finding { sort, text: one_line(&comment.text), source: comment.id.clone(), task: comment.task.clone() }
}

/// Gathers exact and near duplicates. A note joins a finding of any sort.
pub fn group(findings: impl IntoIterator<Item = Finding>) -> Vec<Group> {
    let mut groups: Vec<(Wording, Group)> = Vec::new();
    for finding in findings.into_iter().filter(|finding| !finding.text.is_empty()) {
        let wording = Wording::of(&finding.text);
        let goes_with = |group: &Group| group.sort == finding.sort || group.sort.min(finding.sort) == Sort::Note;
        match groups.iter_mut().find(|(known, group)| goes_with(group) && known.is_near(&wording)) {
            Some((_, group)) => {
                group.sort = group.sort.max(finding.sort);
                group.findings.push(finding);
            }
            None => groups
                .push((wording, Group { sort: finding.sort, title: finding.text.clone(), findings: vec![finding] })),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// Joins the groups of each cluster. Fails with the reason if a cluster names one that is not there, or taken.
pub fn merge(groups: Vec<Group>, clusters: Vec<Cluster>) -> Result<Vec<Group>, String> {
    let (mut left, mut merged): (Vec<_>, _) = (groups.into_iter().map(Some).collect(), Vec::new());
    for Cluster { members, kind, title } in clusters {
        let take = |number: usize| {
            let place = number.checked_sub(1).and_then(|place| left.get_mut(place));
            place
                .ok_or(format!("there is no finding {number}"))?
                .take()
                .ok_or(format!("finding {number} is in two groups"))
        };
        let members = members.into_iter().map(take).collect::<Result<Vec<_>, _>>()?;
        // A model may join things and see more in a note, but never makes less of what an author flagged.
        if kind == Sort::Note || title.trim().is_empty() {
            merged.extend(members);
        } else {
            let sort = members.iter().map(|group| group.sort).fold(kind, Sort::max);
            let findings = members.into_iter().flat_map(|group| group.findings).collect();
            merged.push(Group { sort, title: one_line(&title), findings });
        }
    }
    Ok(merged.into_iter().chain(left.into_iter().flatten()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_near(one: &str, other: &str) -> bool {
        Wording::of(one).is_near(&Wording::of(other))
    }

    #[test]
    fn case_filler_typos_and_an_added_word_make_no_difference() {
        assert!(is_near("Store the sessions in Redis.", "store session in redis"));
        assert!(is_near("Validate tokens in the middleware", "We validate all tokens in the midleware layer"));
    }

    #[test]
    fn another_word_a_negation_or_another_order_does() {
        let sign = "Sign every access token of the public gateway with";
        assert!(!is_near(&format!("{sign} RS256"), &format!("{sign} HS256")));
        assert!(!is_near("Cache the search results per user", "Don't cache the search results per user"));
        assert!(!is_near("Prefer Postgres over SQLite here", "Prefer SQLite over Postgres here"));
        assert!(!is_near("Serve the app over https", "Serve the app over http"));
        assert!(!is_near("Retry when the status is >= 500", "Retry when the status is < 500"));
        assert!(!is_near("Log request bodies in production", "Halt log request bodies in production"));
        assert!(!is_near("Large replies should be compressed", "Large replies could be compressed"));
    }
}
