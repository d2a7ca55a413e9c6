use bytesize::ByteSize;
use jiff::Timestamp;

use super::{Present, table};
use crate::model::duration;
use crate::ops::undo::{Collected, Undoable, Undone};

impl Present for Undone {
    fn present(&self) -> String {
        let row = |one: &Undoable| {
            [one.id.clone(), duration::age(one.at, Timestamp::now()), one.what.clone(), format!("by {}", one.by)]
        };
        match self {
            Self::Listed(all) => table(all.iter().map(row), "Nothing to undo."),
            Self::Done(one) => format!("Undid {}.", one.what),
        }
    }
}

impl Present for Vec<Collected> {
    fn present(&self) -> String {
        let row = |one: &Collected| {
            let verb = if one.erased { "Erased" } else { "Would erase" };
            [format!("{verb} what was kept of {}", one.was.what), ByteSize(one.bytes).display().si().to_string()]
        };
        table(self.iter().map(row), "Nothing to erase.")
    }
}
