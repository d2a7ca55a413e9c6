//! The results, as Markdown.
#![expect(clippy::print_stdout)]

use crate::measure::Paired;

pub struct Table(());

pub enum Target {
    /// So many times the floor.
    Times(f64),
    Millis(f64),
    /// So many milliseconds or so many times the floor, whichever is longer.
    Either(f64, f64),
    /// So many milliseconds more than the floor.
    Above(f64),
}

impl Table {
    pub fn start() -> Self {
        println!("| Work | pm | Floor | Ratio | Target | Met |\n|---|---|---|---|---|---|");
        Self(())
    }

    pub fn time(&mut self, work: &str, Paired { figure, floor }: Paired, floor_name: &str, target: Target) {
        let (limit, target) = match target {
            Target::Times(times) => (floor * times, format!("{times} ×")),
            Target::Millis(millis) => (millis, format!("{millis} ms")),
            Target::Either(millis, times) => (millis.max(floor * times), format!("{millis} ms or {times} ×")),
            Target::Above(millis) => (floor + millis, format!("floor + {millis} ms")),
        };
        let (ratio, met) = (figure / floor, verdict(figure <= limit));
        println!("| {work} | {figure:.1} ms | {floor_name}, {floor:.2} ms | {ratio:.1} × | {target} | {met} |");
    }

    pub fn amount(&mut self, work: &str, figure: f64, limit: f64, unit: &str) {
        println!("| {work} | {figure:.2} {unit} | | | {limit} {unit} | {} |", verdict(figure <= limit));
    }

    pub fn missing(&mut self, work: &str, why: &str) {
        println!("| {work} | not measured: {why} | | | | |");
    }
}

fn verdict(met: bool) -> &'static str {
    if met { "yes" } else { "**no**" }
}
