//! The YAML files of danielcavalli/agent-pm.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;

use super::Haul;
use super::entry::{Entry, PRIORITIES, STATUSES, just_after, paragraphs, words};
use crate::model::memory::decision::{self, Decision};
use crate::model::memory::note::{Audience, Comment, Outcome, Report};
use crate::model::memory::task::{Kind, Priority, Status, Task};
use crate::model::memory::{self, Stamp};
use crate::store::file;

const WHEN: [&str; 3] = ["timestamp", "created_at", "updated_at"];

pub fn read(haul: &mut Haul) {
    haul.tool = "danielcavalli/agent-pm";
    // It only sums up the other files.
    haul.read.insert("index.yaml".into());
    let mut project = Entry::of(load(haul, "project.yaml".as_ref()).unwrap_or_default(), "description", "project.yaml");
    let began = project.time(&["created_at"]);
    (haul.code, haul.description) = (project.text(&["code"]), project.text(&["description", "name"]));
    haul.origin = format!("{:?}", (&haul.code, began));
    project.ignore(&["status"]);
    project.discard(haul);

    let began = began.unwrap_or_else(Timestamp::now);
    for (label, epic) in documents(haul, "epics") {
        let at = just_after(began, haul.tasks.len());
        read_epic(haul, Entry::of(epic, "title", label), at);
    }
    let successions: Vec<_> =
        merged(haul, "adrs", Some("ADR-000.yaml")).into_iter().filter_map(|adr| read_adr(haul, adr, began)).collect();
    for (old, new) in successions {
        match haul.decisions.iter_mut().find(|decision| decision.aliases.contains(&new)) {
            Some(successor) => successor.supersedes.push(old),
            None => haul.leave(format!("its successor {new} is not in the store"), old),
        }
    }
    merged(haul, "comments", None).into_iter().for_each(|comment| read_comment(haul, comment, began));
    for (label, document) in documents(haul, "reports") {
        let reports = if let Value::Array(several) = document { several } else { vec![document] };
        reports.into_iter().for_each(|report| read_report(haul, Entry::of(report, "notes", &label), began));
    }
}

fn load(haul: &mut Haul, place: &Path) -> Option<Value> {
    if !haul.dir.join(place).exists() {
        return None;
    }
    match haul.text_of(place).and_then(|text| file::parse_yaml::<Value>(&text, place)) {
        Ok(document) if document.is_object() || document.is_array() => return Some(document),
        Ok(_) => haul.leave("this file holds no record", place.display()),
        Err(fault) => haul.leave("this file cannot be read; mend it and import again", fault.cause),
    }
    None
}

fn documents(haul: &mut Haul, folder: &str) -> Vec<(String, Value)> {
    let places = haul
        .files_in(folder)
        .into_iter()
        .filter(|place| place.extension().is_some_and(|end| end == "yaml" || end == "yml"));
    places.filter_map(|place| Some((place.display().to_string(), load(haul, &place)?))).collect()
}

/// These stand both in files of their own and in an index, and either may lack one. The file is right,
/// except that consolidation marks only the index.
fn merged(haul: &mut Haul, folder: &str, index: Option<&str>) -> Vec<Entry> {
    let mut all = documents(haul, folder);
    all.extend(index.and_then(|index| Some((index.into(), load(haul, index.as_ref())?))));
    let (indexes, files): (Vec<_>, Vec<_>) = all.into_iter().partition(|(_, document)| document.get(folder).is_some());
    let mut things = files;
    let mut places: BTreeMap<_, _> =
        things.iter().enumerate().map(|(place, (_, thing))| (words(&thing["id"]), place)).collect();
    for (label, index) in indexes {
        for listed in Entry::of(index, "", "").items(folder) {
            let place = *places.entry(words(&listed["id"])).or_insert(things.len());
            match things.get_mut(place).and_then(|(_, thing)| thing.as_object_mut()) {
                Some(thing) => {
                    let marks = listed.as_object().into_iter().flatten().filter(|(name, mark)| match name.as_str() {
                        "consolidated" => **mark == true,
                        name => !thing.contains_key(name),
                    });
                    let marks: Vec<_> = marks.map(|(name, mark)| (name.clone(), mark.clone())).collect();
                    thing.extend(marks);
                }
                None => things.push((label.clone(), listed)),
            }
        }
    }
    things.into_iter().map(|(label, thing)| Entry::of(thing, "title", label)).collect()
}

fn read_epic(haul: &mut Haul, mut epic: Entry, otherwise: Timestamp) {
    let (stories, at) =
        (epic.items("stories"), epic.time(&["created_at"]).map_or(otherwise, |day| just_after(day, haul.tasks.len())));
    let code = read_task(haul, epic, (Kind::Epic, haul.code.clone()), at);
    // Two branches can each have made an epic with this code.
    let id = haul.tasks.last().map(|epic| epic.id.clone());
    for (place, story) in stories.into_iter().enumerate() {
        let story = Entry::of(story, "title", format!("{code}-#{}", place + 1));
        read_task(haul, story, (Kind::Story, Some(code.clone())), just_after(at, place));
        haul.tasks.last_mut().into_iter().for_each(|story| story.parent.clone_from(&id));
    }
}

/// `within` is the code of its epic or its project. Returns its own.
fn read_task(haul: &mut Haul, mut entry: Entry, (kind, within): (Kind, Option<String>), at: Timestamp) -> String {
    let composed =
        entry.text(&["id"]).map(|id| within.iter().chain([&id]).map(String::as_str).collect::<Vec<_>>().join("-"));
    entry.label = entry.text(&["code"]).or(composed).unwrap_or(entry.label);
    let (code, (title, whole)) = (entry.label.clone(), entry.title(&["title"], haul));
    let notes = entry.text(&["notes"]).map(|notes| format!("Notes: {notes}"));
    let parent = within.filter(|_| kind == Kind::Story);
    // `S002` is a story of the same epic.
    let spell_out = |name: String| {
        parent
            .as_ref()
            .filter(|_| !name.contains('-') && name.starts_with('S'))
            .map_or(name.clone(), |epic| format!("{epic}-{name}"))
    };
    let task = Task {
        id: haul.id_for(&code),
        title,
        kind,
        status: entry.choice("status", &STATUSES, Status::Triage, haul).unwrap_or_default(),
        priority: entry.choice("priority", &PRIORITIES, Priority::Medium, haul).unwrap_or_default(),
        points: entry.number("story_points", haul),
        depends_on: entry.names("depends_on").into_iter().map(spell_out).collect(),
        criteria: entry.list("acceptance_criteria"),
        aliases: vec![code.clone()],
        created: Stamp::new("", entry.time(&WHEN).unwrap_or(at)),
        description: paragraphs(
            [Some(whole), entry.text(&["description"]), notes, Some(entry.remainder(haul))].into_iter().flatten(),
        ),
        parent,
        ..Task::default()
    };
    haul.tasks.push(task);
    code
}

/// Returns its code and its successor's, if it has one.
fn read_adr(haul: &mut Haul, mut entry: Entry, otherwise: Timestamp) -> Option<(String, String)> {
    use decision::Status::{Accepted, Deprecated, Proposed, Superseded};
    let statuses = [
        ("proposed", Proposed),
        ("accepted", Accepted),
        ("deprecated rejected", Deprecated),
        ("superseded", Superseded),
    ];
    entry.label = entry.text(&["id"]).unwrap_or(entry.label);
    let (code, (title, whole)) = (entry.label.clone(), entry.title(&["title"], haul));
    let mut effects = Entry::of(entry.take("consequences"), "other", &code);
    let mut listed =
        |field, lead: &str| effects.list(field).iter().map(|effect| format!("{lead}{effect}")).collect::<Vec<_>>();
    let consequences = [listed("positive", "Good: "), listed("negative", "Bad: "), listed("other", "")].concat();
    let mut succession = Entry::of(entry.take("superseded_by"), "by_adr_id", &code);
    let references = entry.items("references");
    let cited: Vec<_> = references.iter().map(words).collect();
    let decision = Decision {
        id: haul.id_for(&code),
        title,
        status: entry.choice("status", &statuses, Proposed, haul).unwrap_or_default(),
        task: references.iter().find(|cited| cited["type"] == "task").map(|cited| words(&cited["id"])),
        reasoning: paragraphs([Some(whole), entry.text(&["decision"])].into_iter().flatten()),
        consequences,
        tags: entry.names("tags"),
        aliases: vec![code.clone()],
        created: entry.stamp(&["author"], &WHEN, otherwise),
        context: paragraphs([
            entry.text(&["context"]).unwrap_or_default(),
            succession.text(&["note"]).map_or_default(|note| format!("Superseded: {note}")),
            if cited.is_empty() { String::new() } else { format!("References: {}", cited.join("; ")) },
            effects.remainder(haul),
            entry.remainder(haul),
        ]),
        ..Decision::default()
    };
    haul.decisions.push(decision);
    Some((code, succession.text(&["by_adr_id"])?))
}

fn read_comment(haul: &mut Haul, mut entry: Entry, otherwise: Timestamp) {
    entry.label = entry.text(&["id"]).unwrap_or(entry.label);
    let cited = Some(entry.list("references").join(", "))
        .filter(|cited| !cited.is_empty())
        .map(|cited| format!("References: {cited}"));
    let created = entry.stamp(&["author"], &WHEN, otherwise);
    // Its numbers are used again once the index has been cleaned.
    let id = haul.id_for(&format!(
        "{} {}",
        entry.label,
        if created.at == otherwise { Timestamp::default() } else { created.at }
    ));
    let comment = Comment {
        id,
        task: entry.text(&["target_task_id"]).unwrap_or_default(),
        audience: entry
            .choice("comment_type", &[("agent", Audience::Agent), ("human", Audience::Human)], Audience::Agent, haul)
            .unwrap_or_default(),
        tags: entry.names("tags"),
        read_by: entry.list("consumed_by"),
        consolidated: entry.flag("consolidated"),
        created,
        text: paragraphs([entry.text(&["content"]), cited, Some(entry.remainder(haul))].into_iter().flatten()),
    };
    haul.comments.push(comment);
}

fn read_report(haul: &mut Haul, mut entry: Entry, otherwise: Timestamp) {
    let outcomes = [
        ("complete completed success", Outcome::Complete),
        ("partial", Outcome::Partial),
        ("failed failure", Outcome::Failed),
    ];
    let task = entry.text(&["task_id", "target_code", "story_code"]).unwrap_or_default();
    let created = entry.stamp(
        &["agent_id", "agent", "executor"],
        &["timestamp", "execution_started", "started_at", "created_at"],
        otherwise,
    );
    // Not by its file, which garbage collection moves.
    let code = entry.text(&["code", "id"]).unwrap_or_else(|| {
        format!("report {task} {}", if created.at == otherwise { Timestamp::default() } else { created.at })
    });
    let (passing, lasting): (Vec<_>, Vec<_>) =
        entry.items("decisions").into_iter().partition(|item| item["type"] == "episodic");
    let lines = |items: Vec<Value>, first: &str| {
        let line = |item| {
            let mut item = Entry::of(item, first, "");
            item.ignore(&["type"]);
            let parts = [
                item.text(&[first]),
                item.text(&["reason", "note"]),
                item.text(&["confidence"]).map(|level| format!("{level} confidence")),
            ];
            let mut parts = parts
                .into_iter()
                .flatten()
                .chain(Some(item.remainder(&mut Haul::default())).filter(|rest| !rest.is_empty()));
            let (lead, rest) = (parts.next().unwrap_or_default(), parts.collect::<Vec<_>>().join("; "));
            if rest.is_empty() { lead } else { format!("{lead} ({rest})") }
        };
        memory::distinct(items.into_iter().map(line))
    };
    entry.ignore(&["target_type"]);
    let report = Report {
        id: haul.id_for(&code),
        task,
        status: entry.choice("status", &outcomes, Outcome::Partial, haul).unwrap_or_default(),
        decisions: lines(lasting, "text"),
        assumptions: lines(entry.items("assumptions"), "text"),
        tradeoffs: lines(entry.items("tradeoffs"), "alternative"),
        gaps: lines(entry.items("out_of_scope"), "observation"),
        conflicts: lines(entry.items("potential_conflicts"), "assumption"),
        consolidated: entry.flag("consolidated") || entry.label.contains("archive/"),
        created,
        text: paragraphs(
            ["title", "description", "notes"]
                .map(|field| entry.text(&[field]))
                .into_iter()
                .flatten()
                .chain([lines(passing, "text").join("\n"), entry.remainder(haul)]),
        ),
    };
    haul.reports.push(report);
}
