//! Which names are allowed. Each becomes part of a path and of an address.

use super::scope::{MAIN, Status};
use super::{Failure, Result};

/// The sender of briefs and notices.
pub const PM: &str = "pm";

/// Three names joined by `@` must fit in one file name of 255 bytes.
const MAX_BYTES: usize = 80;

/// The feature that works on `branch`: `fix/login` gives `fix-login`.
pub fn feature_of_branch(branch: &str) -> Result<String> {
    let name = branch.replace('/', "-");
    check_word("feature", &name)
        .map_err(|failure| Failure { cause: failure.cause.replace(&name, branch), ..failure })?;
    if name.eq_ignore_ascii_case(MAIN) || name.parse::<Status>().is_ok() {
        return Err(Failure::invalid(
            format!("`{name}` cannot name a feature"),
            "choose a name other than main, wip, blocked and ready",
        ));
    }
    Ok(name)
}

/// A name for the feature that a brief describes: its first few words that say something.
pub fn suggest(brief: &str) -> String {
    const FILLER: &str = "a an the to of for in on at by with and or so that this it is are be can should we i you our my \
        please add make let implement create build support new";
    let words = super::text::summary(brief).to_lowercase().replace(['\'', '’'], "");
    let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let telling: Vec<_> = words.filter(|word| FILLER.split(' ').all(|filler| filler != *word)).take(3).collect();
    super::text::head(&telling.join("-"), MAX_BYTES / 2).trim_end_matches('-').into()
}

pub fn check_agent(name: &str) -> Result<()> {
    if name == PM {
        return Err(Failure::invalid("`pm` is the sender of pm's own notices", "give the agent another name"));
    }
    check_word("agent", name)
}

/// Projects are named after directories, so they may hold spaces and punctuation.
pub fn check_project(name: &str) -> Result<()> {
    let forbidden = |c: char| c.is_control() || c == '/' || c == '@';
    if name.trim().is_empty() || name.len() > MAX_BYTES || name.starts_with('-') || name.contains(forbidden) {
        return Err(Failure::invalid(
            format!("{name:?} cannot name a project"),
            format!("pass --name with up to {MAX_BYTES} bytes, no `/` or `@`, and no leading `-`"),
        ));
    }
    Ok(())
}

pub fn check_word(what: &str, name: &str) -> Result<()> {
    let starts_well = name.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if starts_well && name.len() <= MAX_BYTES && name.chars().all(is_word_char) {
        return Ok(());
    }
    Err(Failure::invalid(
        format!("{:?} is not a valid {what} name", super::text::summary(name)),
        format!("start with a letter or digit, and use up to {MAX_BYTES} letters, digits, `-`, `_` and `.`"),
    ))
}

/// A login name, made fit for an address.
pub fn of_person(login: &str) -> String {
    let name = login.replace(|c| !is_word_char(c), "_");
    if check_agent(&name).is_ok() { name } else { "user".into() }
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_with_slashes_names_a_flat_feature() {
        assert_eq!(feature_of_branch("fix/ログイン.v2").unwrap(), "fix-ログイン.v2");
    }

    #[test]
    fn names_that_escape_or_collide_are_refused() {
        for name in ["", "..", "../x", ".pm", "-f", "a b", "a@b", "a;", "main", "Main", "ready", &"x".repeat(81)] {
            assert!(feature_of_branch(name).is_err(), "{name:?}");
        }
    }

    #[test]
    fn a_brief_suggests_a_name() {
        assert_eq!(suggest("\nAdd a search box to the shop's header.\nIt should…"), "search-box-shops");
        assert_eq!(suggest("Fix: crash on `--json`!"), "fix-crash-json");
        assert_eq!(suggest("?!"), "");
    }

    #[test]
    fn any_login_makes_an_address() {
        assert_eq!(of_person("corp\\a@b"), "corp_a_b");
        assert_eq!(of_person(""), "user");
        assert_eq!(of_person("pm"), "user");
    }
}
