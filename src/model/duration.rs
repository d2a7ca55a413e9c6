//! Lengths of time, as people write and read them.

use std::time::Duration;

use jiff::fmt::friendly::SpanParser;
use jiff::{SpanRelativeTo, Timestamp};

use super::{Failure, Result};

/// Reads `90s`, `1h30m` or `2d`. A bare number is seconds.
pub fn parse(written: &str) -> Result<Duration> {
    let unit = if written.ends_with(|c: char| c.is_ascii_digit()) && written.parse::<f64>().is_ok() { "s" } else { "" };
    let span = SpanParser::new().parse_span(format!("{written}{unit}"));
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    length.ok().and_then(|length| length.try_into().ok()).ok_or_else(|| {
        Failure::invalid(format!("`{written}` is not a length of time"), "write it like 45s, 10m, 1h30m or 2d")
    })
}

/// Reads a length of time before `now`, or a day. Nothing means ever.
pub fn since(written: Option<&str>, now: Timestamp) -> Result<Timestamp> {
    let Some(written) = written else { return Ok(Timestamp::MIN) };
    let ago = parse(written).ok().map(|length| now.checked_sub(length).unwrap_or(Timestamp::MIN));
    ago.or_else(|| format!("{written}T00:00Z").parse().ok()).ok_or_else(|| {
        Failure::invalid(format!("`{written}` is neither a length of time nor a day"), "write it like 7d or 2027-01-31")
    })
}

/// The time since `then` in its largest unit, to the minute.
pub fn age(then: Timestamp, now: Timestamp) -> String {
    match now.duration_since(then).as_mins() {
        ..1 => "now".into(),
        minutes @ 1..60 => format!("{minutes}m"),
        minutes @ 60..1440 => format!("{}h", minutes / 60),
        minutes => format!("{}d", minutes / 1440),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_as_people_write_them() {
        for (written, seconds) in [("1h30m", 5400), ("2d", 172_800), ("45", 45), ("1 min", 60)] {
            assert_eq!(parse(written), Ok(Duration::from_secs(seconds)));
        }
        for written in ["", "soon", "-5m", "1y", "99999999999999999999h"] {
            assert!(parse(written).is_err(), "{written}");
        }
    }
}
