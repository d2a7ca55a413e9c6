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
            let what = &one.was.what;
            if one.is_archived {
                return [
                    format!("{} {what}", if one.is_dry_run { "Would archive" } else { "Archived" }),
                    String::new(),
                ];
            }
            let verb = if one.erased { "Erased" } else { "Would erase" };
            [format!("{verb} what was kept of {what}"), ByteSize(one.bytes).display().si().to_string()]
        };
        table(self.iter().map(row), "Nothing to erase or to archive.")
    }
}
