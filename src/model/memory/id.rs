//! The ids of records, and how a written one finds its record.

use uuid::Uuid;

use crate::model::{Failure, Result, text};

/// Without the letters that look like digits. The letters come first, since an id starts with one.
const ALPHABET: &[u8; 32] = b"abcdefghjkmnpqrstvwxyz0123456789";
const LETTERS: u8 = 22;

pub trait Named {
    fn id(&self) -> &str;

    fn title(&self) -> &str {
        ""
    }

    /// What another tool called it.
    fn aliases(&self) -> &[String] {
        &[]
    }

    /// Its id and the start of its title.
    fn label(&self) -> String {
        format!("{} \"{}\"", self.id(), text::fit(&text::summary(self.title()), 60))
    }
}

/// Eight characters, which hold 39 bits of `uuid`.
pub fn of(uuid: Uuid) -> String {
    let bytes = uuid.as_bytes();
    let places = bytes[9..].iter().map(|byte| byte % 32);
    [bytes[0] % LETTERS].into_iter().chain(places).map(|place| char::from(ALPHABET[usize::from(place)])).collect()
}

/// Whether it could be one that pm gave out.
pub fn has_own_form(written: &str) -> bool {
    written.len() == 8 && written.bytes().all(|byte| ALPHABET.contains(&byte))
}

/// The same on every machine, so that importing one thing twice makes one record.
pub fn derived(key: &str) -> String {
    of(Uuid::new_v5(&Uuid::nil(), key.as_bytes()))
}

/// The one of `all` that `written` means. A whole id or alias comes before the start of one.
pub fn pick<'a, T: Named>(noun: &str, written: &str, all: &'a [T]) -> Result<&'a T> {
    let written = written.trim();
    let is_same = |name: &str| name.eq_ignore_ascii_case(written);
    let is_begun = |name: &str| !written.is_empty() && name.get(..written.len()).is_some_and(is_same);
    let has_alias = |one: &T, fits: &dyn Fn(&str) -> bool| one.aliases().iter().any(|alias| fits(alias));
    let tests: [&dyn Fn(&T) -> bool; 6] = [
        &|one| one.id() == written,
        &|one| has_alias(one, &|alias| alias == written),
        &|one| is_same(one.id()) || has_alias(one, &is_same),
        // `E001-S003` for `PM-E001-S003`.
        &|one| has_alias(one, &|alias| alias.split_once('-').is_some_and(|(_, rest)| is_same(rest))),
        &|one| is_begun(one.id()),
        &|one| has_alias(one, &is_begun),
    ];
    for fits in tests {
        match &all.iter().filter(|one| fits(one)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            several => {
                let labels: Vec<_> = several.iter().map(|one| one.label()).collect();
                let cause = format!("`{written}` fits several {noun}s: {}", text::some_of(&labels));
                return Err(Failure::invalid(cause, "give more of the id"));
            }
        }
    }
    Err(missing(noun, written))
}

pub fn missing(noun: &str, written: &str) -> Failure {
    let listing = match noun {
        "task" => "pm task list --all",
        "decision" => "pm why",
        "ask" => "pm asks",
        "comment" => "pm comment list",
        _ => "pm report view",
    };
    Failure::not_found(format!("there is no {noun} `{}`", text::summary(written)), format!("see `{listing}`"))
}
