//! A record as the text of its file.

use std::io;

use serde::Serialize;
use toml_edit::{DocumentMut, Item, Value};

use crate::model::memory::Record;

/// Of an `earlier` text only what has changed is replaced, so that a person's comments and keys stay.
pub fn text_of<R: Record>(record: &R, earlier: Option<&str>) -> io::Result<String> {
    let wanted = document(record)?;
    let Some(earlier) = earlier else { return Ok(wanted.to_string()) };
    let was = document(&toml::from_str::<R>(earlier).map_err(io::Error::other)?)?;
    let mut edited: DocumentMut = earlier.parse().map_err(io::Error::other)?;
    edited.retain(|key, _| wanted.contains_key(key) || !was.contains_key(key));

    let [old, new] = [&was, &wanted].map(|document| document.to_string().parse::<toml::Table>().unwrap_or_default());
    for (key, item) in wanted.iter() {
        match (edited.get_mut(key), item.clone()) {
            (Some(_), _) if old.get(key) == new.get(key) => {}
            (Some(Item::Value(own)), Item::Value(mut value)) => {
                *value.decor_mut() = own.decor().clone();
                *own = value;
            }
            (_, item) => edited[key] = item,
        }
    }
    renumber(&mut edited);
    Ok(edited.to_string())
}

/// Without its id, which is the file's name, and without what is empty.
fn document(record: &impl Serialize) -> io::Result<DocumentMut> {
    let text = toml::to_string_pretty(record).map_err(io::Error::other)?;
    let mut document: DocumentMut = text.parse().map_err(io::Error::other)?;
    document.retain(|key, item| match item.as_value() {
        Some(Value::Array(items)) => !items.is_empty(),
        Some(Value::String(text)) => {
            key != "id" && (!text.value().is_empty() || ["title", "task", "text"].contains(&key))
        }
        Some(Value::Boolean(flag)) => *flag.value(),
        Some(Value::Integer(number)) => key != "failures" || *number.value() != 0,
        _ => true,
    });
    Ok(document)
}

/// Tables remember their places in the document that they came from, and would be written among each other's.
fn renumber(document: &mut DocumentMut) {
    struct Places(isize);

    impl toml_edit::visit_mut::VisitMut for Places {
        fn visit_table_mut(&mut self, table: &mut toml_edit::Table) {
            table.set_position(Some(self.0));
            self.0 += 1;
            toml_edit::visit_mut::visit_table_mut(self, table);
        }
    }
    toml_edit::visit_mut::VisitMut::visit_document_mut(&mut Places(0), document);
}
