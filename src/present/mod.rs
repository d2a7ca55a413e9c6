//! Results as text for people and agents. Scripts use `--json`.

mod activity;
mod agent;
mod config;
mod doctor;
mod feat;
mod guidance;
mod harness;
mod landing;
mod machine;
mod memory;
mod msg;
mod onboard;
mod project;
mod search;
mod serve;
mod state;
mod status;
mod task;
mod tmux;
mod unattended;
mod undo;
mod update;
mod workflow;

use unicode_width::UnicodeWidthStr;

use crate::model::Failure;

pub trait Present {
    fn present(&self) -> String;

    /// False for a result that is worth showing although part of the work failed.
    fn is_success(&self) -> bool {
        true
    }

    /// What could not be read in making it.
    fn problems(&self) -> &[Failure] {
        &[]
    }
}

/// Rows in aligned columns, or `if_empty`.
fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>, if_empty: &str) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width() + 2)));
        cells.collect::<String>().trim_end().to_owned()
    };
    if rows.is_empty() { if_empty.into() } else { lines(rows.iter().map(line)) }
}

fn local_time(time: jiff::Timestamp) -> String {
    crate::sys::local_time(time, "%F %T")
}

fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().collect::<Vec<_>>().join("\n")
}
