use super::{Present, local_time, table};
use crate::model::text;
use crate::ops::machine::{Listed, Removed};

impl Present for Listed {
    fn present(&self) -> String {
        format!("Added {}. Its projects: {}.", self.name, text::some_of(&self.projects))
    }
}

impl Present for Vec<Listed> {
    fn present(&self) -> String {
        let row = |Listed { name, target, version, fault, heard, projects, outbox }: &Listed| {
            let state = match (version, fault) {
                (Some(version), _) => format!("pm {version}"),
                (None, fault) => {
                    let why = fault.as_ref().map_or("", |fault| &fault.cause);
                    format!("stale since {}; {why}", local_time(*heard))
                }
            };
            let outbox =
                if *outbox > 0 { format!("{} in the outbox", text::count(*outbox, "message")) } else { String::new() };
            [name.clone(), target.clone(), text::some_of(projects), state, outbox]
        };
        table(self.iter().map(row), "No other machines. `pm machine add NAME SSH-TARGET` adds one.")
    }
}

impl Present for Removed {
    fn present(&self) -> String {
        format!("Removed {}. Its agents go on.", self.name)
    }
}
