//! How far each branch has got, counting what its last checkpoint holds and no commit does.

use std::collections::HashMap;

use super::Git;
use crate::model::Result;

/// Places in a line of the log.
const TREE: usize = 1;
const PARENT: usize = 2;

/// Every branch and the last checkpoint of each series, at one moment.
pub struct Heads {
    tips: HashMap<String, String>,
    checkpoints: HashMap<String, (u64, String)>,
}

impl Heads {
    pub fn tip(&self, branch: &str) -> Option<&String> {
        self.tips.get(branch)
    }
}

impl Git {
    pub fn heads(&self) -> Result<Heads> {
        let listing =
            self.run(["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/pm/checkpoints"])?;
        let mut heads = Heads { tips: HashMap::new(), checkpoints: HashMap::new() };
        for (commit, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
            heads.tips.extend(name.strip_prefix("refs/heads/").map(|branch| (branch.into(), commit.into())));
            let checkpoint = name.strip_prefix("refs/pm/checkpoints/").and_then(|rest| rest.split_once('/'));
            if let Some((series, Ok(number))) = checkpoint.map(|(series, number)| (series, number.parse())) {
                let last = heads.checkpoints.entry(series.into()).or_default();
                *last = (number, commit.into()).max(std::mem::take(last));
            }
        }
        Ok(heads)
    }

    /// For each series and branch, the last checkpoint if that adds to the branch's tip, and else the tip.
    pub fn latest_work(&self, heads: &Heads, wanted: &[(&str, &str)]) -> Result<Vec<Option<String>>> {
        let both = |&(series, branch): &(&str, &str)| Some([&heads.checkpoints.get(series)?.1, heads.tip(branch)?]);
        let commits: Vec<_> = wanted.iter().filter_map(both).flatten().map(String::as_str).collect();
        let log =
            ["log", "--no-show-signature", "--no-walk", "--format=%H %T %P"].iter().chain(&commits).chain(&["--"]);
        let log = if commits.is_empty() { String::new() } else { self.run(log)? };
        let field = |commit: &str, place| log.lines().find(|line| line.starts_with(commit))?.split(' ').nth(place);
        let adds =
            |[saved, tip]: &[&String; 2]| field(saved, PARENT) == Some(tip) && field(saved, TREE) != field(tip, TREE);
        Ok(wanted
            .iter()
            .map(|one| both(one).filter(adds).map(|[saved, _]| saved).or(heads.tip(one.1)).cloned())
            .collect())
    }
}
