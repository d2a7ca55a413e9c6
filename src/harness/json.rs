//! The shapes that the harnesses' JSON has in common. A missing field reads as empty.

use serde_json::Value;

use crate::model::dialog::{Choice, Question};
use crate::model::evidence::Observation;
use crate::model::transcript::{Entry, Kind};
use crate::model::waker::NOTICE_PREFIX;

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Content that is a string, or blocks of which some have text.
pub fn text_of(content: &Value) -> String {
    let texts = items(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(texts).collect::<Vec<_>>().join("\n")
}

/// A tool and what it is aimed at, such as `Read src/main.rs`.
pub fn headline(tool: &str, input: &Value) -> String {
    const SUBJECTS: [&str; 10] = [
        "command",
        "file_path",
        "filePath",
        "notebook_path",
        "pattern",
        "url",
        "query",
        "skill",
        "name",
        "description",
    ];
    let subject = SUBJECTS.iter().find_map(|key| input[key].as_str()).or(input["questions"][0]["question"].as_str());
    format!("{tool} {}", subject.unwrap_or_default()).trim_end().into()
}

pub fn questions(asked: &Value) -> Vec<Question> {
    let choice = |option: &Value| Choice {
        label: text(option.get("label").unwrap_or(option)),
        description: text(&option["description"]),
    };
    let question = |asked: &Value| Question {
        title: text(asked.get("question").unwrap_or(&asked["title"])),
        detail: String::new(),
        options: items(&asked["options"]).map(choice).collect(),
        multiple: asked["multiSelect"] == true || asked["multiple"] == true,
    };
    items(asked).map(question).collect()
}

/// For a harness to which a wake is a prompt like any other.
pub fn is_from_a_person(prompt: &str) -> bool {
    !prompt.starts_with(NOTICE_PREFIX)
}

pub fn prompt_entry(prompt: &str) -> Entry {
    Entry::new(if is_from_a_person(prompt) { Kind::Person } else { Kind::Notice }, prompt)
}

pub fn model(name: &Value) -> Option<Observation> {
    name.as_str().map(|name| Observation::Model(name.into()))
}
