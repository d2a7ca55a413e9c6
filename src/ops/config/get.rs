use clap::Args;

use super::{Held, InFile};
use crate::model::Result;
use crate::model::config::Row;
use crate::model::setting::Key;
use crate::ops::{Context, Operation, Unasked};

/// Show the value that holds for a setting, and where it comes from
#[derive(Args)]
pub struct Get {
    /// A dotted key, such as agents.models.reviewer
    pub key: String,
    #[command(flatten)]
    pub file: InFile,
}

impl Operation for Get {
    const NAME: &'static str = "config get";
    const UNASKED: Unasked = Unasked::NoAgent;
    type Output = Held;

    fn run(self, cx: &Context) -> Result<Held> {
        let (key, project) = (Key::parse(&self.key)?, self.file.reading(cx)?);
        let (config, name) = (cx.config(project.as_ref())?, key.to_string());
        let default = key.setting.default.map(|default| key.value(default)).transpose()?;
        let unset = Held { key: name.clone(), value: default, tier: None, row: None, notes: Vec::new() };
        let Some((table, definition)) = key.as_row() else {
            return Ok(super::held(cx, project.as_ref())?.into_iter().find(|held| held.key == name).unwrap_or(unset));
        };
        let mut settings = config.agent(definition);
        settings.dropped.retain(|note| note.contains(&format!("[agents.{table}]")));
        let row = match table {
            "harness" => settings.harness,
            "models" => settings.model,
            _ => settings.permissions,
        };
        Ok(Held {
            value: Row::value(row.as_ref()).map(Into::into).or(unset.value),
            tier: row.as_ref().map(|row| row.tier),
            row: row.filter(|row| row.key != definition).map(|row| format!("agents.{table}.{}", row.key)),
            notes: settings.dropped,
            key: name,
        })
    }
}
