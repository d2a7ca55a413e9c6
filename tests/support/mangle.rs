//! Good input, spoilt in seeded ways.

use fastrand::Rng;
use serde_json::{Value, json};

const ODDITIES: [&str; 22] = [
    "\0",
    "\u{feff}",
    "\r\n",
    "\n",
    "\x1b[2J",
    "\u{202e}",
    "é",
    "👩‍👩‍👧",
    "\"",
    "'",
    "\\",
    "[",
    "{",
    "=",
    "@",
    "../",
    "-",
    "-1",
    "1e999",
    "18446744073709551616",
    "9999-12-31T23:59:59Z",
    "+++\n",
];
const LONG: usize = 100_000;

pub struct Mangler(Rng);

impl Mangler {
    pub fn with_seed(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.0.usize(..items.len())]
    }

    /// Cut short, with a part gone or changed, or with something odd in it, once or many times over.
    pub fn bytes(&mut self, good: &[u8]) -> Vec<u8> {
        let start = self.0.usize(..=good.len());
        let (before, rest) = good.split_at(start);
        let after = &rest[self.0.usize(..=rest.len().min(12))..];
        let odd = self.pick(&ODDITIES).as_bytes();
        match self.0.u8(..7) {
            0 => before.into(),
            1 => [before, after].concat(),
            2 => [before, &[self.0.u8(..)], after].concat(),
            3 => [before, &odd.repeat(LONG / odd.len()), rest].concat(),
            4 => [before, odd, after].concat(),
            5 => [before, odd, rest].concat(),
            _ => self.one_value(good),
        }
    }

    pub fn text(&mut self, good: &str) -> String {
        String::from_utf8_lossy_owned(self.bytes(good.as_bytes()))
    }

    /// Still JSON, with one value of another type or size.
    pub fn json(&mut self, good: &Value) -> Value {
        let mut whole = good.clone();
        let mut part = &mut whole;
        while let count @ 1.. =
            part.as_array().map(Vec::len).or(part.as_object().map(|all| all.len())).unwrap_or_default()
            && self.0.u8(..8) > 0
        {
            let place = self.0.usize(..count);
            part = match part {
                Value::Array(items) => &mut items[place],
                other => other.as_object_mut().unwrap().values_mut().nth(place).unwrap(),
            };
        }
        let spoilt = json!(self.text(part.as_str().unwrap_or_default()));
        let others =
            [Value::Null, json!(""), json!(-1), json!(u64::MAX), json!(1e300), json!([]), json!([[]]), json!({})];
        *part = if self.0.bool() { spoilt } else { self.pick(&others).clone() };
        whole
    }

    /// With another number, or nothing, in place of one: such a file mostly still parses.
    fn one_value(&mut self, good: &[u8]) -> Vec<u8> {
        let values = regex::bytes::Regex::new(r#"(?-u)[0-9]+|"[^"\n]*""#).unwrap();
        let found: Vec<_> = values.find_iter(good).collect();
        let Some(value) = (!found.is_empty()).then(|| *self.pick(&found)) else { return Vec::new() };
        let others = if good[value.start()] == b'"' {
            ["\"\"", "\"..\"", "\"é\\n\""]
        } else {
            ["0", "65535", "9223372036854775807"]
        };
        [&good[..value.start()], self.pick(&others).as_bytes(), &good[value.end()..]].concat()
    }
}
