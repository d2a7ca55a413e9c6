//! Which words of a line differ from those of the line that it replaces.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

const LONGEST_LINE: usize = 1000;

/// Ranges of the bytes of `line`. None if the two have so little in common that marking would only distract.
pub fn changed(line: &str, other: &str) -> Vec<Range<usize>> {
    if line.len().max(other.len()) > LONGEST_LINE {
        return Vec::new();
    }
    let own = words(line);
    let bytes = |count: usize| own[..count].iter().map(|word| word.len()).sum::<usize>();
    let steps = capture_diff_slices(Algorithm::Myers, &own, &words(other));
    let (same, changed): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.tag() == DiffTag::Equal);
    let range = |step: &similar::DiffOp| bytes(step.old_range().start)..bytes(step.old_range().end);
    let shared: usize = same.into_iter().map(|step| line[range(step)].trim().len()).sum();
    let is_alike = shared * 3 >= line.trim().len().max(other.trim().len());
    changed.into_iter().map(range).filter(|range| is_alike && !range.is_empty()).collect()
}

fn words(line: &str) -> Vec<&str> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = line.split_inclusive(|c| !is_letter(c));
    pieces
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_letter(c)).len())))
        .filter(|word| !word.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_words_that_differ_are_marked_and_only_in_lines_that_are_alike() {
        let line = "let größe = price * 2;";
        let marked: Vec<_> = changed(line, "let size = price * 3;").into_iter().map(|range| &line[range]).collect();
        assert_eq!(marked, ["größe", "2"]);
        assert!(changed(line, "return nothing").is_empty());
    }
}
