//! What the driver is working off, in every project: runs, waiting features and jobs.

use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Kind, View};
use crate::model::job::{Job, State};
use crate::model::memory::id::Named;
use crate::model::memory::task::Card;
use crate::model::schedule::Run;
use crate::model::snapshot::ProjectView;
use crate::model::{Result, text};
use crate::ops::context::InProject;
use crate::ops::{Context, Operation, job, schedule};
use crate::present::Present;
use crate::store::Project;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::browser::{Browser, Browsing, Rows};
use crate::tui::canvas::Canvas;
use crate::tui::cursor::Motion;
use crate::tui::overlay::confirm::Confirm;
use crate::tui::overlay::form::{self, Complaint, Form, Part};
use crate::tui::theme::Role;
use crate::tui::widgets::parts::{cell, column};

pub const TITLE: &str = "Runs";
pub const VIEW: Kind = Kind {
    title: TITLE,
    open: super::open::<Runs>,
    shows_rows: false,
    actions: &[
        Action::new("runs", "Show the runs, waiting features and jobs", &["6"], |app| super::show(app, TITLE)),
        APPLY,
        Action::new("pause-run", "Pause the run, or let it go on", &["space", "p"], pause)
            .only_in(TITLE)
            .chip("pause")
            .when(|app| matches!(selected(app)?.what, What::Run(_)).ok_or_else(|| "Select a run.".into())),
        Action::new("end", "End the run or the wait, or cancel the job", &["d"], end)
            .only_in(TITLE)
            .chip("end")
            .when(|app| selected(app).map(drop)),
    ],
};

const APPLY: Action = Action::new("apply-job", "Merge the job's work into its parent's checkout", &["a"], apply)
    .only_in(TITLE)
    .chip("apply")
    .when(|app| {
        matches!(selected(app)?.what, What::Job(job) if job.change.is_some())
            .ok_or_else(|| "Select a job that has ended with work.".into())
    });

#[derive(Default)]
pub struct Runs {
    browser: Browser,
    shown: Vec<Item>,
}

#[derive(Clone)]
struct Item {
    key: String,
    project: String,
    /// What a command calls it.
    id: String,
    title: String,
    state: (String, Role),
    page: String,
    what: What,
}

#[derive(Clone)]
enum What {
    Run(Box<Run>),
    Waiting,
    Job(Box<Job>),
}

fn items(view: &ProjectView) -> impl Iterator<Item = Item> {
    let item = move |id: &str, title: String, state: (&str, Role), page, what| {
        let (key, project) = (format!("{}/{id}", view.name), view.name.clone());
        Item { key, project, id: id.into(), title, state: (state.0.into(), state.1), page, what }
    };
    let runs = view.schedule.runs.iter().map(move |run| {
        let state = if view.overrun.is_some() && run.is_moving() { "paused" } else { run.standing() };
        let budget = view.overrun.as_ref().map_or_default(|overrun| format!("\n\nNote: {}.", overrun.reason));
        let role = if state == "running" { Role::Working } else { Role::Warning };
        let title = format!("{} · {}/{}", run.title, run.done, run.total);
        item(
            &run.task,
            title,
            (state, role),
            format!("# {}\n\n{}.{budget}", run.title, run.present()),
            What::Run(run.clone().into()),
        )
    });
    let waiting = view.schedule.waiting.iter().map(move |feature| {
        let state = if feature.fault.is_some() { ("stopped", Role::Broken) } else { ("waiting", Role::Muted) };
        let page = feature.fault.clone().unwrap_or_else(|| "This feature starts when there is a place.".into());
        item(&feature.name, feature.name.clone(), state, page, What::Waiting)
    });
    let jobs = view.schedule.jobs.iter().map(move |job| {
        let role = match job.state {
            State::Running => Role::Working,
            State::Done => Role::Done,
            State::Failed => Role::Broken,
            _ => Role::Muted,
        };
        let [result, change] = [&job.result, &job.change].map(|part| part.clone().unwrap_or_default());
        let page = format!(
            "# {}\n\nA job of {}@{} on {}, with the branch `{}`.\n\n{result}\n\n{change}",
            job.title,
            job.parent,
            job.scope.name,
            job.harness,
            job.branch()
        );
        item(
            &job.id,
            format!("Job: {}", job.title),
            (&job.state.to_string(), role),
            page,
            What::Job(job.clone().into()),
        )
    });
    runs.chain(waiting).chain(jobs)
}

impl Rows for Vec<Item> {
    fn count(&self) -> usize {
        self.len()
    }

    fn id(&self, row: usize) -> &str {
        &self[row].key
    }

    fn created(&self, _: usize) -> Timestamp {
        Timestamp::MIN
    }

    fn spans(&self, row: usize, width: usize, canvas: &Canvas) -> Vec<Span<'static>> {
        let (Item { project, title, state: (state, role), .. }, theme) = (&self[row], canvas.theme);
        vec![
            column(state, 11, theme[*role]),
            column(project, width / 5, theme[Role::Person]),
            cell(title, width.saturating_sub(11 + width / 5), theme[Role::Base]),
        ]
    }
}

impl Browsing for Runs {
    const OPEN: &'static Action = &APPLY;

    fn browser(&mut self) -> &mut Browser {
        &mut self.browser
    }
}

impl View for Runs {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App) {
        let [list, page] = self.browser.frame::<Self>(canvas, area, ["Runs and jobs", "Details"]);
        let all = app.snapshot.own_projects().flat_map(items);
        self.shown =
            all.filter(|item| text::has_words(&format!("{} {}", item.project, item.title), &app.list.filter)).collect();
        let if_empty =
            "Nothing is being worked off. In the Backlog, run an epic. The jobs that agents spawn show here too.";
        self.browser.draw_rows::<Self>(canvas, list, &self.shown, if_empty);
        if let Some(text) = self.chosen().map(|item| item.page.clone()) {
            let revision = std::hash::BuildHasher::hash_one(
                &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
                &text,
            );
            self.browser.draw_page(canvas, (page, app), [revision; 4], |_, _| Ok(text));
        }
    }

    fn steer(&mut self, motion: Motion, _: &mut App) {
        self.browser.steer(motion, &self.shown);
    }
}

impl Runs {
    fn chosen(&self) -> Option<&Item> {
        self.shown.iter().find(|item| Some(&item.key) == self.browser.chosen.as_ref())
    }
}

fn selected(app: &App) -> Result<Item, String> {
    app.views.get::<Runs>().chosen().cloned().ok_or_else(|| "There is nothing here.".into())
}

impl Item {
    fn run(&self) -> schedule::Run {
        schedule::Run { task: Some(self.id.clone()), within: InProject::named(&self.project), ..Default::default() }
    }

    fn job(&self) -> job::OnJob {
        job::OnJob { id: self.id.clone(), within: InProject::named(&self.project) }
    }
}

fn apply(app: &mut App) {
    let Ok(ref item @ Item { what: What::Job(ref job), .. }) = selected(app) else { return };
    let (question, apply) =
        (format!("Merge the work of {} into {}?", job.title, job.scope.name), job::Apply { job: item.job() });
    let consequence = format!("{}. If it conflicts, nothing changes.", job.change.as_deref().unwrap_or_default());
    app.open(Confirm::of_work(question, consequence, "Applying".into(), |cx| apply.run(cx).map(|job| job.present())));
}

fn pause(app: &mut App) {
    let Ok(ref item @ Item { what: What::Run(ref run), .. }) = selected(app) else { return };
    let (order, done) =
        (schedule::Run { pause: run.is_moving(), ..item.run() }, if run.is_moving() { "Paused" } else { "Resumed" });
    app.perform("Switching", move |cx| order.run(cx).map(|_| format!("{done} the run.")));
}

fn end(app: &mut App) {
    let Ok(item) = selected(app) else { return };
    let consequence = match item.what {
        What::Run(_) => "Its open features stay, and nothing more is dispatched.",
        What::Waiting => "It is not started, and its brief is forgotten.",
        What::Job(_) => "Any work of the job stays on its branch.",
    };
    let question = format!("End {}?", item.title);
    let work = move |cx: &Context| -> Result<String> {
        match item.what {
            What::Job(_) => job::Cancel { job: item.job() }.run(cx).map(|job| job.present()),
            _ => schedule::Run { stop: true, ..item.run() }.run(cx).map(|_| "Ended it.".into()),
        }
    };
    app.open(Confirm::of_work(question, consequence, "Ending".into(), work));
}

pub fn start(app: &mut App, project: &Project, epic: &Card) {
    let merges = [
        ("you", "Ready features wait for your merge"),
        ("the queue", "Ready features whose checks pass land by themselves"),
    ];
    let parts = [
        Part::line("At once", "How many features").holding("3"),
        Part::choice("Merged by", merges.map(|(word, about)| (word.into(), about.into())).into()),
        Part::line("Workflow", "solo"),
    ];
    let order =
        schedule::Run { task: Some(epic.id.clone()), within: InProject::named(&project.name), ..Default::default() };
    let submit = move |[parallel, merger, workflow]: [String; 3], app: &mut App| {
        let parallel = parallel
            .parse()
            .ok()
            .filter(|count| *count > 0)
            .ok_or_else(|| Complaint("At once", "Give a number from 1.".into()))?;
        let (land, workflow) = (merger != merges[0].0, Some(workflow).filter(|name| !name.is_empty()));
        let order = schedule::Run { parallel: Some(parallel), land, no_land: !land, workflow, ..order.clone() };
        super::show(app, TITLE);
        form::task("Starting the run", |cx| order.run(cx).map(|_| "The run has started.".into()))
    };
    Form::new(format!("Run {}", epic.label()), "run", parts, submit).open(app);
}
