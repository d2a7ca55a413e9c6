//! Edits of TOML that keep its layout and comments.

use toml_edit::{DocumentMut, Item, TableLike};

use super::in_the_way;
use crate::model::connection::Part;
use crate::store::config::descend;

/// None if it is there already. The value is a table.
pub fn add(text: &str, part: &Part) -> Result<Option<String>, String> {
    let Part::Key(keys, value) = part else { return Ok(None) };
    let (mut document, Some((last, above))) = (parse(text)?, keys.split_last()) else { return Ok(None) };
    let whole: serde_json::Value = toml::from_str(text).map_err(|error| error.to_string())?;
    if let Some(own) = keys.iter().try_fold(&whole, |table, key| table.get(key)) {
        return if own == value { Ok(None) } else { Err(in_the_way(keys)) };
    }
    let table = parse(&toml::to_string(value).map_err(|error| error.to_string())?)?.into_table();
    // As one inline table first, so that its parts forget their places in that other document.
    let table = Item::Table(table.into_inline_table().into_table());
    descend(document.as_table_mut(), above).ok_or_else(|| in_the_way(above))?.insert(last, table);
    Ok(Some(document.to_string()))
}

/// A table above it that had no heading of its own vanishes with it.
pub fn remove(text: &str, part: &Part) -> Result<String, String> {
    let (Part::Key(keys, _), mut document) = (part, parse(text)?) else { return Ok(text.into()) };
    if let Some((last, above)) = keys.split_last() {
        let top: &mut dyn TableLike = document.as_table_mut();
        above
            .iter()
            .try_fold(top, |table, key| table.get_mut(key)?.as_table_like_mut())
            .map(|table| table.remove(last));
    }
    Ok(document.to_string())
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| error.to_string())
}
