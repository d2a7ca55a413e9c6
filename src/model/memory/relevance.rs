//! Which words of a text are looked for, and how well a record fits them.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::model::text;

const MAX_TERMS: usize = 48;
/// How much of a long text is looked at.
const MAX_BYTES: usize = 8 << 10;
const SHORTEST_PREFIX: usize = 3;

const FILLER: &str = "a about all also am an and any are as at be because been but by can could d did do does for from had has \
    have here how i if in into is it its just let ll m me my of on or our please re s shall should so some t than that the \
    their them then there these they this those to us ve was we were what when where which who why will with would you your";

/// One word to look for.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// Letters, digits and spaces only, so that no query can be taken for search syntax.
    pub text: String,
    /// Whether it also counts as the start of a longer word.
    pub may_be_prefix: bool,
}

/// How a record has a term. The best comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Prefix,
    Body,
    Headline,
}

/// For one term, the place of each record that has it, and how. The places rise.
pub type Hits = Vec<(usize, Fit)>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    pub weight: f64,
    pub terms: usize,
    /// A point for each term that few others have, and one for each in its headline.
    signs: usize,
}

pub fn is_filler(word: &str) -> bool {
    FILLER.split(' ').any(|filler| filler == word)
}

/// `text` with its words set apart for the index. Each character of a script without spaces is a word.
pub fn spaced(text: &str) -> String {
    let (mut spaced, mut rest) = (String::with_capacity(text.len()), text.chars().peekable());
    while let Some(c) = rest.next() {
        let ends_a_name = spaced.ends_with(|c: char| c.is_ascii_alphabetic());
        match c {
            // C++ and C# are not C.
            '+' if ends_a_name && rest.next_if_eq(&'+').is_some() => spaced.push_str("pp "),
            '#' if ends_a_name && !rest.peek().is_some_and(|next| next.is_alphanumeric()) => spaced.push_str("sharp"),
            _ if is_unspaced(c) => spaced.extend([' ', c, ' ']),
            _ => spaced.push(c),
        }
    }
    spaced
}

/// Thai, kana, ideographs and Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e30}' | '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Those of `text`, in lower case.
pub fn words(text: &str) -> Vec<String> {
    let is_in_word = |c: char| c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}');
    spaced(text).to_lowercase().split(|c| !is_in_word(c)).filter(|word| !word.is_empty()).map(Into::into).collect()
}

impl Term {
    /// For what someone typed in order to search. Filler counts only if there is nothing else.
    pub fn of_query(query: &str) -> Vec<Self> {
        let telling = Some(terms(query, is_filler)).filter(|terms| !terms.is_empty());
        let term = |text: String| Self { may_be_prefix: text.len() >= SHORTEST_PREFIX, text };
        telling.unwrap_or_else(|| terms(query, |_| false)).into_iter().map(term).collect()
    }

    /// For a text that was not written as a query.
    pub fn of_prose(prose: &str) -> Vec<Self> {
        const IN_ANY_REQUEST: &str =
            "add change code create do file fix get make need new no not now one only see use want work";
        let is_idle =
            |word: &str| is_filler(word) || word.len() < 2 || IN_ANY_REQUEST.split(' ').any(|idle| idle == word);
        terms(prose, is_idle).into_iter().map(|text| Self { text, may_be_prefix: false }).collect()
    }
}

/// The first few distinct words. In a script without spaces, each two characters in a row are one.
fn terms(text: &str, is_left_out: impl Fn(&str) -> bool) -> Vec<String> {
    let (words, mut seen) = (words(text::head(text, MAX_BYTES)), HashSet::new());
    let is_sign = |place: usize| words.get(place).is_some_and(|word| word.starts_with(is_unspaced));
    let term = |(place, word): (usize, &String)| match is_sign(place) {
        true if is_sign(place + 1) => Some(format!("{word} {}", words[place + 1])),
        true if place > 0 && is_sign(place - 1) => None,
        _ => Some(word.clone()).filter(|word| !is_left_out(word)),
    };
    words.iter().enumerate().filter_map(term).filter(|term| seen.insert(term.clone())).take(MAX_TERMS).collect()
}

/// The score of each of so many records. A term counts for more the fewer have it, and most in a headline.
pub fn scores(hits: &[Hits], records: usize) -> Vec<Score> {
    let mut scores = vec![Score::default(); records];
    for having in hits {
        let rarity = (1.0 + records as f64 / having.len().max(1) as f64).ln();
        let is_rare = having.len() <= (records / 50).max(3);
        for &(place, fit) in having {
            let score = &mut scores[place];
            score.weight += rarity * [0.6, 1.0, 2.0][fit as usize];
            score.terms += 1;
            score.signs += usize::from(is_rare) + usize::from(fit == Fit::Headline);
        }
    }
    scores
}

impl Score {
    /// Having more of the terms counts most. Being recent adds up to a quarter, which halves every 90 days.
    pub fn rank(self, created: Timestamp, now: Timestamp) -> f64 {
        let days = now.duration_since(created).as_secs_f64().max(0.0) / 86_400.0;
        self.weight * self.terms as f64 * (1.0 + 0.25 * (-days / 90.0).exp2())
    }

    /// Whether it is worth showing unasked: one common word, or one far down in a record, is chance.
    pub fn is_telling(self) -> bool {
        self.signs > 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(query: &str) -> Vec<String> {
        Term::of_query(query).into_iter().map(|term| term.text).collect()
    }

    #[test]
    fn punctuation_and_filler_are_left_out_and_no_word_is_syntax() {
        assert_eq!(of("Why did we pick \"C++\" NEAR(c#) -x* ?"), ["pick", "cpp", "near", "csharp", "x"]);
        assert_eq!(of("the who"), ["the", "who"]);
        assert_eq!(of("全文検索 db"), ["全 文", "文 検", "検 索", "db"]);
        assert!(of("\"*:^").is_empty());
    }
}
