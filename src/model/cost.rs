//! What the models have used, and what that may come to.

use std::collections::BTreeMap;
use std::fmt;

use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::agent::Conversation;
use super::memory::words;
use super::scope::Scope;
use super::trash::Which;

/// Tokens. Those that were read from or written to a cache are not in `input`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// As the harness reports it, or by a configured price.
    pub money: Option<f64>,
    /// How many of the tokens `money` leaves out.
    pub unpriced: u64,
}

/// One reply of a model.
pub struct Spend {
    /// The same wherever a fork or a resume repeats it.
    pub id: String,
    pub at: Timestamp,
    pub model: String,
    pub usage: Usage,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Payer {
    pub agent: String,
    pub scope: Which,
    pub task: Option<String>,
}

impl Payer {
    pub fn new(agent: &str, scope: &Scope) -> Self {
        Self { agent: agent.into(), scope: scope.into(), task: scope.tasks.first().cloned() }
    }
}

/// A conversation that costs.
#[derive(Serialize, Deserialize)]
pub struct Source {
    pub harness: String,
    pub conversation: Conversation,
    pub payer: Payer,
}

/// How far each part of a transcript has been counted.
pub type Cursors = BTreeMap<String, u64>;

/// For a million tokens.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
}

words! {
    Span { #[default] Day, Week, Month, Ever, }
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub tokens: Option<f64>,
    pub money: Option<f64>,
    pub per: Span,
}

/// What the snapshot shows of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    /// By a scope's id and then by agent.
    pub scopes: BTreeMap<String, BTreeMap<String, Usage>>,
    pub overrun: Option<Overrun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overrun {
    pub reason: String,
    pub until: Option<Timestamp>,
}

impl Usage {
    pub fn tokens(&self) -> u64 {
        self.input + self.output + self.cache_read + self.cache_write
    }

    /// What the harness reported comes first. Cached tokens cost as much as input unless they have a price.
    pub fn priced(self, price: Option<&Price>) -> Self {
        let by_price = price.map(|&Price { input, output, cache_read, cache_write }| {
            let prices = [input, output, cache_read.unwrap_or(input), cache_write.unwrap_or(input)];
            let tokens = [self.input, self.output, self.cache_read, self.cache_write];
            std::iter::zip(tokens, prices).map(|(tokens, price)| tokens as f64 * price / 1e6).sum()
        });
        let money = self.money.or(by_price);
        Self { money, unpriced: if money.is_some() { 0 } else { self.tokens() }, ..self }
    }

    /// Such as `$1.20`, with a `+` if some tokens have no price.
    pub fn money_text(&self) -> Option<String> {
        self.money.map(|money| format!("${money:.2}{}", if self.unpriced > 0 { "+" } else { "" }))
    }

    /// For a narrow column: money if it is all known, else tokens.
    pub fn brief(&self) -> String {
        match self.tokens() {
            0 => String::new(),
            tokens => self.money_text().filter(|_| self.unpriced == 0).unwrap_or_else(|| amount(tokens) + " tok"),
        }
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            input: sum.input + one.input,
            output: sum.output + one.output,
            cache_read: sum.cache_read + one.cache_read,
            cache_write: sum.cache_write + one.cache_write,
            money: sum.money.into_iter().chain(one.money).reduce(|a, b| a + b),
            unpriced: sum.unpriced + one.unpriced,
        })
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} tokens{}", amount(self.tokens()), self.money_text().map_or_default(|money| format!(", {money}")))
    }
}

/// In at most five characters, such as `12.3k`.
pub fn amount(tokens: u64) -> String {
    let mut scaled =
        ["k", "M", "G", "T"].into_iter().zip(1..).map(|(unit, power)| (tokens as f64 / 1000f64.powi(power), unit));
    match scaled.find(|(size, _)| *size < 999.5).filter(|_| tokens >= 1000) {
        Some((size, unit)) => format!("{size:.*}{unit}", usize::from(size < 99.95)),
        None => tokens.to_string(),
    }
}

impl Budget {
    /// The start and the end of the span that `now` is in. A week starts on Monday.
    pub fn span(&self, now: &ZonedDateTime) -> (Timestamp, Option<Timestamp>) {
        let today = now.date();
        let (first, length) = match self.per {
            Span::Day => (today, 1.day()),
            Span::Week => (today.saturating_sub(today.weekday().to_monday_zero_offset().days()), 1.week()),
            Span::Month => (today.first_of_month(), 1.month()),
            Span::Ever => return (Timestamp::MIN, None),
        };
        let start_of =
            |day: jiff::civil::Date| day.to_zoned_datetime(now.time_zone().clone()).ok().map(|start| start.timestamp());
        (start_of(first).unwrap_or(Timestamp::MIN), start_of(first.saturating_add(length)))
    }

    /// Why nothing more may be started, if `spent` has used it up.
    pub fn objection(&self, spent: &Usage) -> Option<String> {
        let tokens = self
            .tokens
            .filter(|limit| spent.tokens() as f64 >= *limit)
            .map(|limit| format!("{} tokens", amount(limit as u64)));
        let money =
            self.money.filter(|limit| spent.money.unwrap_or_default() >= *limit).map(|limit| format!("${limit:.2}"));
        let per = if self.per == Span::Ever { String::new() } else { format!(" a {}", self.per) };
        tokens
            .or(money)
            .map(|limit| format!("the budget of {limit}{per} is spent, so autopilot and dispatch are paused"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_are_short_and_money_says_when_it_is_partial() {
        assert_eq!([999, 1000, 99_960, 999_600, 12_340_000].map(amount), ["999", "1.0k", "100k", "1.0M", "12.3M"]);
        let usage = Usage { input: 1_000_000, cache_read: 500_000, ..Usage::default() };
        let priced = usage.priced(Some(&Price { input: 2.0, ..Price::default() }));
        assert_eq!(priced.brief(), "$3.00");
        assert_eq!([priced, usage.priced(None)].into_iter().sum::<Usage>().to_string(), "3.0M tokens, $3.00+");
    }
}
