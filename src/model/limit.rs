//! When an agent that has hit a rate limit tries again.

use std::time::Duration;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

const LONGEST_PAUSE: Duration = Duration::from_mins(30);
/// The harnesses give the end to the minute.
const MARGIN: Duration = Duration::from_mins(1);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resumption {
    pub at: Timestamp,
    /// Whether the harness said when the limit ends. If not, this is only the next try.
    pub is_known: bool,
}

impl Resumption {
    /// `first` is the pause before the first try, which doubles with each of `tries`.
    pub fn after(message: &str, (first, tries): (Duration, u32), now: &ZonedDateTime) -> Self {
        let pause = first.saturating_mul(2u32.saturating_pow(tries)).min(LONGEST_PAUSE.max(first));
        let soonest = now.timestamp().saturating_add(pause).unwrap_or(Timestamp::MAX);
        let end = stated_end(message, now).and_then(|end| end.checked_add(MARGIN).ok());
        Self { at: end.unwrap_or(soonest).max(soonest), is_known: end.is_some() }
    }

    /// The first time from its own on that is `gap` away from all that are `taken`, which are in order.
    pub fn staggered(self, taken: &[Timestamp], gap: Duration) -> Self {
        let step_past = |at: Timestamp, other: &Timestamp| match at.duration_since(*other).unsigned_abs() < gap {
            true => other.saturating_add(gap).unwrap_or(at),
            false => at,
        };
        Self { at: taken.iter().fold(self.at, step_past), ..self }
    }
}

/// Reads `Try again at Mar 17th, 2030 5:46 PM.`, `Try again at 2030-03-17 17:46:05 UTC.` and `resets 3pm (Europe/Paris)`.
fn stated_end(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let (_, said) = ["again at ", "resets "].into_iter().find_map(|lead| message.split_once(lead))?;
    if let Some((in_utc, _)) = said.split_once(" UTC")
        && let Ok(end) = format!("{in_utc}Z").parse()
    {
        return Some(end);
    }
    let named = said.split(['(', ')']).nth(1).and_then(|name| TimeZone::get(name).ok());
    let now = named.map_or_else(|| now.clone(), |zone| now.with_time_zone(zone));
    let said = said.to_lowercase().replace(" am", "am").replace(" pm", "pm");
    let words: Vec<_> = said.split([' ', ',', '.']).filter(|word| !["", "at"].contains(word)).collect();
    let clock = |word: &&str| ["%I:%M%p", "%I%p"].into_iter().find_map(|form| Time::strptime(form, word).ok());
    let (place, time) = words.iter().enumerate().find_map(|(place, word)| Some((place, clock(word)?)))?;
    let days = match &words[..place] {
        [] => [now.date().into(), now.date().tomorrow().ok()],
        [month, day, year @ ..] => [now.year(), now.year() + 1].map(|usual| {
            let year = year.first().map_or_else(|| usual.to_string(), ToString::to_string);
            Date::strptime("%b %d %Y", format!("{month} {} {year}", day.trim_end_matches(char::is_alphabetic))).ok()
        }),
        _ => return None,
    };
    // One that has just passed is meant, and not the same time a day later.
    let earliest = now.timestamp().checked_sub(LONGEST_PAUSE).ok()?;
    let ends =
        days.into_iter().flatten().flat_map(|day| day.to_datetime(time).to_zoned_datetime(now.time_zone().clone()));
    ends.map(|end| end.timestamp()).find(|end| *end > earliest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_end_is_kept_and_otherwise_the_pause_doubles() {
        let now: ZonedDateTime = "2027-12-30T16:00+00:00[UTC]".parse().unwrap();
        for (message, tries, expected, is_known) in [
            ("Try again at Mar 17th, 2030 5:46 PM.", 0, "2030-03-17T17:47:00Z", true),
            ("Try again at 2027-12-30 16:10:05 UTC.", 0, "2027-12-30T16:11:05Z", true),
            ("Try again at 4:30 PM.", 0, "2027-12-30T16:31:00Z", true),
            ("You've hit your limit · resets 3pm (Europe/Paris)", 0, "2027-12-31T14:01:00Z", true),
            ("resets Jan 2 at 9am (UTC)", 0, "2028-01-02T09:01:00Z", true),
            ("resets 3:59pm", 1, "2027-12-30T16:01:00Z", true),
            ("429, resets soon", 2, "2027-12-30T16:02:00Z", false),
            ("429", 99, "2027-12-30T16:30:00Z", false),
        ] {
            let found = Resumption::after(message, (Duration::from_secs(30), tries), &now);
            assert_eq!(found, Resumption { at: expected.parse().unwrap(), is_known }, "{message}");
        }
    }

    #[test]
    fn agents_take_turns() {
        let at = |second| Timestamp::from_second(second).unwrap();
        let staggered =
            Resumption { at: at(3), is_known: true }.staggered(&[0, 10, 35].map(at), Duration::from_secs(10));
        assert_eq!(staggered.at, at(20));
    }
}
