//! Who a message is from or for.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Failure, Result, text};

/// An agent or a person, named in full.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Address {
    pub name: String,
    pub scope: String,
    pub project: String,
}

impl Address {
    /// `name@scope` at home, with `@project` added when read in another project.
    pub fn seen_from(&self, project: &str) -> String {
        let Self { name, scope, project: home } = self;
        if home == project || home.is_empty() { format!("{name}@{scope}") } else { format!("{name}@{scope}@{home}") }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.seen_from(&self.project))
    }
}

/// Splits `name`, `name@scope` or `name@scope@project`.
pub fn split(written: &str) -> (&str, Option<&str>, Option<&str>) {
    let mut parts = written.splitn(3, '@');
    (parts.next().unwrap_or_default(), parts.next(), parts.next())
}

/// Finds the one sender that `start` is the address of, or the beginning of.
pub fn pick_sender(start: &str, senders: &[&str]) -> Result<usize> {
    let tests: [fn(&str) -> bool; 3] = [str::is_empty, |rest| rest.starts_with('@'), |_| true];
    for continues in tests {
        let fits = |(_, sender): &(usize, &&str)| sender.strip_prefix(start).is_some_and(continues);
        let (places, matches): (Vec<_>, Vec<&str>) = senders.iter().enumerate().filter(fits).unzip();
        match places[..] {
            [] => {}
            [place] => return Ok(place),
            _ => {
                return Err(Failure::invalid(
                    format!("that could be any of several senders: {}", text::some_of(&matches)),
                    "give more of the address with --from",
                ));
            }
        }
    }
    if senders.is_empty() {
        return Err(Failure::not_found("this inbox has never had a message", "`pm msg wait` waits for one"));
    }
    Err(Failure::not_found(
        format!("no message from `{start}` is in this inbox"),
        format!("its senders are: {}", text::some_of(senders)),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_parts_beat_longer_names() {
        let senders = ["qa@login", "qa@login@tools", "qa2@login", "reviewer@login"];
        assert_eq!(pick_sender("qa@login", &senders), Ok(0));
        assert_eq!(pick_sender("rev", &senders), Ok(3));
        assert_eq!(pick_sender("qa", &senders[1..]), Ok(0));
        assert!(pick_sender("qa", &senders).unwrap_err().cause.contains("several"));
        assert!(pick_sender("x", &senders).is_err());
    }
}
