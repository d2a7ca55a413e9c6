//! Edits of JSON that keep its layout and any comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::{Map, Value};

use super::in_the_way;
use crate::model::connection::Part;

/// None if it is there already.
pub fn add(text: &str, part: &Part) -> Result<Option<String>, String> {
    let (Part::Key(keys, value) | Part::Item(keys, value)) = part else { return Ok(None) };
    let (root, Some((last, above))) = (parse(text)?, keys.split_last()) else { return Ok(None) };
    let top = root.object_value_or_create().ok_or("it holds no object")?;
    let holder = above
        .iter()
        .try_fold(top, |object, key| object.object_value_or_create(key))
        .ok_or_else(|| in_the_way(above))?;
    if let Part::Item(..) = part {
        let list = holder.array_value_or_create(last).ok_or_else(|| in_the_way(keys))?;
        if list.elements().iter().any(|item| item.to_serde_value().as_ref() == Some(value)) {
            return Ok(None);
        }
        list.append(input(value));
        list.ensure_multiline();
    } else {
        match holder.get(last).map(|own| own.value().and_then(|own| own.to_serde_value())) {
            None => drop(holder.append(last, input(value))),
            Some(Some(own)) if includes(&own, value) => return Ok(None),
            Some(_) => return Err(in_the_way(keys)),
        }
    }
    Ok(Some(root.to_string()))
}

/// The person may have added fields of their own.
fn includes(own: &Value, wanted: &Value) -> bool {
    let has_all = |fields: &Map<_, _>| fields.iter().all(|(name, value)| own.get(name) == Some(value));
    own == wanted || wanted.as_object().is_some_and(has_all)
}

/// Also removes the objects and lists that this leaves empty, unless the file had them `before`.
pub fn remove(text: &str, part: &Part, before: &str) -> Result<String, String> {
    let (Part::Key(keys, value) | Part::Item(keys, value)) = part else { return Ok(text.into()) };
    let (root, before) = (parse(text)?, parse(before).ok().and_then(|root| root.to_serde_value()).unwrap_or_default());
    let property = |keys: &[String]| {
        let (last, above) = keys.split_last()?;
        descend(&root, above.iter().map(String::as_str))?.get(last)
    };
    match (part, property(keys)) {
        (Part::Key(..), Some(own)) => own.remove(),
        (_, own) => {
            let items = own.and_then(|own| own.array_value()).map_or_default(|list| list.elements());
            items
                .into_iter()
                .filter(|item| item.to_serde_value().as_ref() == Some(value))
                .for_each(|item| item.remove());
        }
    }
    for path in (1..=keys.len()).rev().map(|depth| &keys[..depth]) {
        let is_empty =
            |own: Value| own.as_array().is_some_and(Vec::is_empty) || own.as_object().is_some_and(|own| own.is_empty());
        let is_new = path.iter().try_fold(&before, |value, key| value.get(key)).is_none();
        let spent = property(path)
            .filter(|own| is_new && own.value().and_then(|own| own.to_serde_value()).is_some_and(is_empty));
        spent.into_iter().for_each(|own| own.remove());
    }
    Ok(root.to_string())
}

pub fn items(text: &str, keys: &[&str]) -> Option<Vec<Value>> {
    let (root, (last, above)) = (parse(text).ok()?, keys.split_last()?);
    let list = descend(&root, above.iter().copied())?.array_value(last)?;
    Some(list.elements().iter().filter_map(|item| item.to_serde_value()).collect())
}

fn descend<'a>(root: &CstRootNode, mut keys: impl Iterator<Item = &'a str>) -> Option<CstObject> {
    keys.try_fold(root.object_value()?, |object, key| object.object_value(key))
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}
