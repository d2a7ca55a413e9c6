//! A three-way merge of text, in which additions at the same place are both kept.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The lines of the base that it replaces, and with what.
type Edit<'a> = (Range<usize>, &'a [&'a str]);

/// None if both sides changed the same lines.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let [base, ours, theirs] = [base, ours, theirs].map(|text| text.split_terminator('\n').collect::<Vec<_>>());
    let mut all = [edits(&base, &ours), edits(&base, &theirs)].concat();
    all.sort_by_key(|(old, _)| (old.start, old.end));
    let mut combined: Vec<Edit> = Vec::new();
    for (old, new) in all {
        match combined.last_mut() {
            Some((last, text)) if *last == old && (*text == new || (old.is_empty() && has(text, new))) => {}
            Some((last, text)) if *last == old && old.is_empty() && has(new, text) => *text = new,
            Some((last, _)) if old.start < last.end => return None,
            _ => combined.push((old, new)),
        }
    }
    let (mut merged, mut done) = (Vec::new(), 0);
    for (old, new) in combined {
        merged.extend(base[done..old.start].iter().chain(new));
        done = old.end;
    }
    Some(merged.into_iter().chain(&base[done..]).map(|line| format!("{line}\n")).collect())
}

fn edits<'a>(base: &[&'a str], changed: &'a [&'a str]) -> Vec<Edit<'a>> {
    let steps = capture_diff_slices(Algorithm::Myers, base, changed);
    let (mut edits, mut at) = (Vec::new(), 0);
    for (tag, old, new) in steps.iter().map(|step| step.as_tag_tuple()) {
        edits.extend((tag != DiffTag::Equal).then(|| (at..at + old.len(), &changed[new])));
        at += old.len();
    }
    edits
}

fn has(lines: &[&str], part: &[&str]) -> bool {
    part.is_empty() || lines.windows(part.len()).any(|window| window == part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apart_and_additions_at_one_place_combine_once() {
        assert_eq!(merge("a\nb\nc\n", "A\nb\nc\n", "a\nb\n").unwrap(), "A\nb\n");
        let both = merge("a\n", "a\nours\n", "a\ntheirs").unwrap();
        assert_eq!(both, "a\nours\ntheirs\n");
        assert_eq!(merge("a\n", &both, "a\ntheirs\n").unwrap(), both);
        assert_eq!(merge("a\nb\n", "a\nours\n", "a\ntheirs\n"), None);
        assert_eq!(merge("a\nb\n", "a\n", "a\ntheirs\n"), None);
    }
}
