//! Rules for text that came from a person or an agent.

use std::path::{Path, PathBuf};

use unicode_truncate::UnicodeTruncateStr;

const SUMMARY_COLUMNS: usize = 200;

/// `text` without anything a terminal would obey. Lines are kept and tabs become spaces.
pub fn printable(text: &str) -> String {
    let mut clean = strip_ansi_escapes::strip_str(text.replace('\t', "    "));
    clean.retain(|c| c == '\n' || !(c.is_control() || reorders_text(c)));
    clean
}

/// A line of code with a mark for each thing in it that a terminal would obey, so that a reviewer sees those.
pub fn visible(line: &str) -> String {
    line.replace('\t', "    ").replace(|c: char| c.is_control() || reorders_text(c), "\u{fffd}")
}

/// `code` as a Markdown block that nothing in it can end.
pub fn fenced(code: &str, language: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or_default().max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}\n")
}

/// A commit's id, as short as people write it.
pub fn short_id(commit: &str) -> &str {
    head(commit, 10)
}

fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The start of the first line that says something.
pub fn summary(text: &str) -> String {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    fit(&printable(head(line, 16 * SUMMARY_COLUMNS)), SUMMARY_COLUMNS)
}

/// `line` cut on a grapheme to at most `columns` wide, ending in `…` if anything is missing.
pub fn fit(line: &str, columns: usize) -> String {
    if line.unicode_truncate(columns).0.len() == line.len() {
        return line.into();
    }
    columns.checked_sub(1).map_or_default(|room| format!("{}…", line.unicode_truncate(room).0))
}

/// At most the first `bytes` bytes of `text`.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// `text` in at most `bytes` bytes, ending in `…` if anything is missing.
pub fn clip(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.into() } else { format!("{}…", head(text, bytes.saturating_sub('…'.len_utf8()))) }
}

/// The last `count` lines that are not blank.
pub fn tail(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// A short stand-in for `text`, to tell later whether it has changed.
pub fn digest(content: &(impl AsRef<[u8]> + ?Sized)) -> String {
    uuid::Uuid::new_v5(&uuid::Uuid::nil(), content.as_ref()).to_string()
}

/// `path` with `home` written as `~`.
pub fn abbreviate(path: &Path, home: &Path) -> PathBuf {
    path.strip_prefix(home).map_or_else(|_| path.into(), |rest| Path::new("~").join(rest))
}

/// Whether `text` holds each of `words`, in any letter case.
pub fn has_words(text: &str, words: &str) -> bool {
    words.split_whitespace().all(|word| text.to_lowercase().contains(&word.to_lowercase()))
}

/// `1 file`, `2 files`.
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// A few of `items`, and how many more there are.
pub fn some_of(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown = items.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items.len() {
        0 => "none".into(),
        1..=SHOWN => shown,
        all => format!("{shown} and {} more", all - SHOWN),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_never_survive() {
        assert_eq!(printable("a\x1b[31mb\x1b]52;c;eA==\x07c\u{9b}\r\n\td\u{202e}"), "abc\n    d");
    }

    #[test]
    fn cuts_count_columns() {
        assert_eq!(fit("日本語です", 6), "日本…");
        assert_eq!(fit("日本語", 6), "日本語");
        assert_eq!(fit("abc", 0), "");
    }
}
