//! Telling credentials from other text.

use std::sync::LazyLock;

use regex::Regex;

/// Only shapes that nothing else has, since a file with one stays behind.
const SECRET: &str = concat!(
    "-----BEGIN [A-Z ]*PRIVATE KEY-----|https?://[^/:@ \n]+:[^/@ \n$]+@|hooks[.]slack[.]com/services/[A-Z0-9]|",
    "(^|[^A-Za-z0-9])(gh[pousr]_[A-Za-z0-9]{30}|github_pat_[A-Za-z0-9_]{30}|glpat-[A-Za-z0-9_-]{20}|",
    "sk-(ant|proj|or)-[A-Za-z0-9_-]{30}|sk-[A-Za-z0-9]{32}|xox[abprs]-[0-9][A-Za-z0-9-]{20}|AKIA[A-Z0-9]{16})"
);
/// All before the host of a web address, where a token may stand alone, and any other's password.
const USER: &str = "(?<web>https?://)[^/ \n]+@|(?<start>://[^/:@ \n]*):[^/ \n]+(?<at>@)";

static PATTERNS: LazyLock<[Regex; 2]> =
    LazyLock::new(|| [SECRET, USER].map(|pattern| Regex::new(pattern).expect("the pattern is fixed")));

pub fn is_in(text: &str) -> bool {
    PATTERNS[0].is_match(text)
}

/// `text` with the credentials taken out of each URL in it.
pub fn without_credentials(text: &str) -> String {
    PATTERNS[1].replace_all(text, "${web}${start}${at}").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_keeps_only_what_is_needed_to_find_it() {
        for (given, kept) in [
            ("https://me:p@ss@example.com/a.git", "https://example.com/a.git"),
            ("https://token@example.com/a@b", "https://example.com/a@b"),
            ("ssh://git:pass@example.com:22/a", "ssh://git@example.com:22/a"),
            ("ssh://git@example.com:22/a", "ssh://git@example.com:22/a"),
            ("git@example.com:a/b.git", "git@example.com:a/b.git"),
        ] {
            assert_eq!(without_credentials(given), kept);
        }
    }

    #[test]
    fn ordinary_text_is_no_secret() {
        assert!(is_in(&format!("KEY=sk-ant-{}", "x".repeat(40))) && is_in("curl https://me:word@example.com"));
        assert!(!is_in(&format!("task-{} https://me:$TOKEN@example.com postgres://u:p@localhost", "a".repeat(40))));
    }
}
