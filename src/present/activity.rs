use super::{Present, local_time, table};
use crate::ops::activity::Happening;

impl Present for Vec<Happening> {
    fn present(&self) -> String {
        let row = |Happening { at, by, place, what, undo }: &Happening| {
            let undo = undo.as_ref().map_or_default(|id| format!("  (pm undo {id})"));
            [local_time(*at), place.clone(), format!("{by} {what}{undo}")]
        };
        table(self.iter().map(row), "Nothing of the kind is in the journal.")
    }
}
