//! The files that sync. Whatever is not listed here neither leaves a machine nor arrives on one.

use crate::model::text;
use crate::model::workflow::Tier;

pub const CONFIG: &str = "config.toml";
pub const MARKER: &str = "pm.toml";
pub const MAIN_RECORD: &str = "scopes/main.toml";
pub const COPIES: &str = "conflicts/";
/// With a copy's mark, still a name that every file system takes.
const MAX_NAME_BYTES: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Config,
    /// A lifecycle hook, or a slash command, in which a harness runs shell commands.
    Program,
    Scope,
    /// A task, a decision, a comment, a report or an ask.
    Record,
    Registration,
    Machine,
    /// Any other TOML.
    Table,
    Prose,
    Journal,
    /// The other side of a conflict, which pm never reads.
    Copy,
}

impl Sort {
    pub fn of(path: &str, tier: Tier) -> Option<Self> {
        if path.starts_with(COPIES) {
            return Self::of(original_of(path)?, tier).filter(|sort| *sort != Self::Copy).map(|_| Self::Copy);
        }
        let is_plain = |name: &&str| {
            (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.starts_with('.') && !name.contains(char::is_control)
        };
        let parts: Vec<_> = path.split('/').collect();
        let (name, folders) = parts.split_last().filter(|_| parts.iter().all(is_plain))?;
        let is_project = tier == Tier::Project;
        Some(match (folders, *name, name.rsplit_once('.')?.1) {
            ([], CONFIG, _) => Self::Config,
            ([], "notices.md", _) | (["doctrines"], _, "md") | (["workflows", _], "workflow.md", _) => Self::Prose,
            (["workflows", _], CONFIG, _) => Self::Table,
            (["commands"], _, "md") => Self::Program,
            (["projects"], _, "toml") if !is_project => Self::Registration,
            (["themes"], _, "toml") if !is_project => Self::Table,
            _ if !is_project => return None,
            ([], MARKER, _) | (["docs"], "categories.toml", _) => Self::Table,
            ([], "notes.md", _) | (["docs" | "summaries" | "briefs"], _, "md") => Self::Prose,
            (["hooks"], _, "sh") => Self::Program,
            (["scopes"], _, "toml") => Self::Scope,
            (["machines"], _, "toml") => Self::Machine,
            (["journal"], _, "jsonl") => Self::Journal,
            ([folder] | ["archive", folder], _, "toml")
                if ["tasks", "decisions", "comments", "reports", "asks"].contains(folder) =>
            {
                Self::Record
            }
            _ => return None,
        })
    }
}

/// Named after its text, so that meeting the same conflict again makes no second copy.
pub fn copy_path(path: &str, content: &str) -> String {
    format!("{COPIES}{path}.{}", &text::digest(content)[..6])
}

pub fn original_of(copy: &str) -> Option<&str> {
    let (path, mark) = copy.strip_prefix(COPIES)?.rsplit_once('.')?;
    (mark.len() == 6 && mark.chars().all(|c| c.is_ascii_hexdigit())).then_some(path)
}

/// A file's name without its folders and its ending.
pub(super) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leads_out_or_into_what_is_local() {
        for path in [
            "local/allowed.toml",
            "Local/allowed.toml",
            ".git/config",
            ".gitattributes",
            "tasks/../local/allowed.toml",
            "workflows/../config.toml",
            "/config.toml",
            "docs/deeper/x.md",
            "conflicts/../local/allowed.toml.abcdef",
            "conflicts/conflicts/notes.md.abcdef.abcdef",
            "tasks/a\nb.toml",
            "projects/x.toml",
        ] {
            assert_eq!(Sort::of(path, Tier::Project), None, "{path}");
        }
        assert_eq!(Sort::of("hooks/restore.sh", Tier::Global), None);
        assert_eq!(Sort::of(&copy_path("archive/asks/a.toml", ""), Tier::Project), Some(Sort::Copy));
    }
}
