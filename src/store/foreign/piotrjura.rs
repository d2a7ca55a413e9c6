//! The `data.json` of piotrjura/pm.

use std::collections::HashMap;

use jiff::Timestamp;
use serde_json::Value;

use super::Haul;
use super::entry::{Entry, PRIORITIES, STATUSES, just_after, paragraphs};
use crate::model::memory::decision::Decision;
use crate::model::memory::task::{Event, Kind, Priority, Status, Task};
use crate::model::memory::{self, Stamp};
use crate::model::{Failure, Result};
use crate::store::file;

pub const DATA: &str = "data.json";

pub fn read(haul: &mut Haul) -> Result<()> {
    haul.tool = "piotrjura/pm";
    let (text, path) = (haul.text_of(DATA.as_ref())?, haul.dir.join(DATA));
    let data: Value =
        serde_json::from_str(&text).map_err(|error| file::unreadable(&path, error.line(), &error.to_string()))?;
    if data.get("features").or(data.get("issues")).is_none() {
        return Err(Failure::invalid(format!("{} has neither features nor issues", path.display()), "check the path"));
    }
    let (mut data, now) = (Entry::of(data, "", DATA), Timestamp::now());
    for (field, kind) in [("features", Kind::Epic), ("issues", Kind::Change)] {
        for (place, item) in data.items(field).into_iter().enumerate() {
            read_task(
                haul,
                Entry::of(item, "title", format!("{field}-#{}", place + 1)),
                (kind, None),
                just_after(now, place),
            );
        }
    }
    let places: HashMap<_, _> =
        haul.tasks.iter().enumerate().rev().map(|(place, task)| (task.aliases[0].clone(), place)).collect();
    let mut logs: HashMap<usize, Vec<_>> = HashMap::new();
    for item in data.items("log") {
        let mut entry = Entry::of(item, "note", "log");
        let about = entry.text(&["taskId", "issueId", "featureId"]).unwrap_or_default();
        match places.get(&about) {
            Some(&place) => logs.entry(place).or_default().push(read_event(haul, entry, place)),
            None => haul.leave("an entry of the log is about something that is not in the store", about),
        }
    }
    for (place, log) in logs {
        let task = &mut haul.tasks[place];
        // What was made up from the task's own fields stays only where the log has nothing of the kind.
        let is_told = |own: &Event| {
            log.iter().any(|told| told.action == own.action && (own.note.is_none() || own.note == told.note))
        };
        task.log.retain(|own| !is_told(own));
        task.log.extend(log);
        task.log.sort_by_key(|event| event.stamp.at);
    }
    data.ignore(&["pmVersion"]);
    data.discard(haul);
    Ok(())
}

fn read_task(haul: &mut Haul, mut entry: Entry, (usual, parent): (Kind, Option<&str>), otherwise: Timestamp) {
    entry.label = entry.text(&["id"]).unwrap_or(entry.label);
    let (code, (title, whole)) = (entry.label.clone(), entry.title(&["title"], haul));
    let kinds = [("feature fix", usual), ("bug", Kind::Bug), ("change", Kind::Change)];
    let created = Stamp::new("", entry.time(&["createdAt"]).unwrap_or(otherwise));
    let (worker, status) = (
        entry.stamp(&["agent"], &["updatedAt"], created.at),
        entry.choice("status", &STATUSES, Status::Triage, haul).unwrap_or_default(),
    );
    let [started, done] = ["startedAt", "doneAt"].map(|field| entry.time(&[field]));
    let note = entry.text(&["note"]);
    let event = |action: &str, at, note| Event { action: action.into(), note, stamp: Stamp { at, ..worker.clone() } };
    let ending = match status {
        Status::Failed => "failed",
        Status::Done | Status::Review => "finished",
        _ => "noted",
    };
    let ended = done.or(note.as_ref().map(|_| started.unwrap_or(worker.at))).map(|at| event(ending, at, note));
    let (decisions, inside) =
        (entry.items("decisions"), [(entry.items("phases"), Kind::Phase), (entry.items("tasks"), Kind::Story)]);
    entry.ignore(&["instance"]);
    let task = Task {
        id: haul.id_for(&code),
        title,
        kind: entry.choice("type", &kinds, usual, haul).unwrap_or(usual),
        status,
        priority: entry.choice("priority", &PRIORITIES, Priority::Medium, haul).unwrap_or_default(),
        parent: parent.map(Into::into).or(entry.text(&["featureId"])),
        depends_on: entry.names("dependsOn"),
        files: entry.list("files"),
        aliases: vec![code.clone()],
        needs_review: entry.flag("requiresReview"),
        // It counts the retries.
        failures: entry.number("attempt", haul).unwrap_or_default().saturating_add((status == Status::Failed).into()),
        max_attempts: entry.number("maxAttempts", haul),
        log: started.map(|at| event("started", at, None)).into_iter().chain(ended).collect(),
        created: created.clone(),
        description: paragraphs([whole, entry.text(&["description"]).unwrap_or_default(), entry.remainder(haul)]),
        ..Task::default()
    };
    haul.tasks.push(task);
    decisions.into_iter().for_each(|decision| read_decision(haul, Entry::of(decision, "decision", &code), created.at));
    for (items, kind) in inside {
        for (place, item) in items.into_iter().enumerate() {
            read_task(
                haul,
                Entry::of(item, "title", format!("{code}-#{}", place + 1)),
                (kind, Some(&code)),
                just_after(created.at, place),
            );
        }
    }
}

fn read_decision(haul: &mut Haul, mut entry: Entry, otherwise: Timestamp) {
    let (task, (title, whole)) = (entry.label.clone(), entry.title(&["decision"], haul));
    let decision = Decision {
        // It has no id, and its place changes when another is forgotten.
        id: haul.id_for(&format!("{task}: {title}")),
        title,
        task: Some(task),
        reasoning: paragraphs([whole, entry.text(&["reasoning"]).unwrap_or_default()]),
        action: entry.text(&["action"]).unwrap_or_default(),
        created: entry.stamp(&["agent"], &["at"], otherwise),
        context: entry.remainder(haul),
        ..Decision::default()
    };
    haul.decisions.push(decision);
}

fn read_event(haul: &mut Haul, mut entry: Entry, place: usize) -> Event {
    let action = match entry.text(&["action"]).unwrap_or_else(|| "noted".into()).as_str() {
        "completed" => "finished".into(),
        "error" => "failed".into(),
        other => other.into(),
    };
    memory::extend(&mut haul.tasks[place].files, entry.list("files"));
    let event = Event {
        action,
        note: entry.text(&["note"]),
        stamp: entry.stamp(&["agent"], &["at"], haul.tasks[place].created.at),
    };
    entry.ignore(&["taskTitle", "issueTitle", "phaseId", "phaseTitle", "featureTitle", "instance"]);
    entry.discard(haul);
    event
}
