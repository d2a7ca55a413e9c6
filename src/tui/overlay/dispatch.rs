//! The form for a new feature.

use crossterm::event::{Event, KeyCode};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout};
use ratatui::text::{Line, Span};
use ratatui::widgets::{List, ListState, Paragraph};

use super::field::Field;
use super::{Flow, Overlay};
use crate::model::scope::MAIN;
use crate::model::workflow::{ORCHESTRATOR, Workflow};
use crate::model::{name, text};
use crate::ops::context::InProject;
use crate::ops::{Operation, feat};
use crate::tui::app::App;
use crate::tui::list::Row;
use crate::tui::theme::{Role, Theme};
use crate::tui::view::parts;

const USUAL_WORKFLOW: &str = "implement-and-review";
const BRIEF_LINES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Name,
    Brief,
    Workflow,
}

pub struct Dispatch {
    project: String,
    name: Field,
    brief: Field,
    /// The last choice, one past these, is a feature with no agents.
    workflows: Vec<Workflow>,
    choice: usize,
    focus: Part,
    complaint: Option<String>,
}

impl Dispatch {
    pub fn new(project: String, mut workflows: Vec<Workflow>, app: &App) -> Self {
        workflows.retain(|workflow| workflow.name != ORCHESTRATOR && workflow.unavailable.is_none());
        let [name, brief] = draft_keys(&project).map(|key| app.drafts.get(&key));
        Self {
            name: Field::new(name, "A branch name, such as login").one_line(),
            brief: Field::new(brief, "What should the team do, and how will it know that it is done?"),
            choice: workflows.iter().position(|workflow| workflow.name == USUAL_WORKFLOW).unwrap_or_default(),
            project,
            workflows,
            focus: Part::Name,
            complaint: None,
        }
    }

    fn drafts(&self) -> impl Iterator<Item = (String, String)> + use<> {
        draft_keys(&self.project).into_iter().zip([self.name.text(), self.brief.text()])
    }

    fn feature(&self, app: &App) -> Result<String, String> {
        let feature = name::feature_of_branch(&self.name.text()).map_err(|failure| failure.to_string())?;
        app.snapshot
            .scope(&self.project, &feature)
            .map_or(Ok(feature), |taken| Err(format!("There is a feature `{}` already.", taken.name)))
    }

    fn submit(&mut self, app: &mut App) -> Flow {
        let workflow = self.workflows.get(self.choice).map(|workflow| workflow.name.clone());
        let brief = Some(self.brief.text()).filter(|brief| !brief.is_empty());
        let feature = match self.feature(app) {
            Ok(feature) => feature,
            Err(complaint) => return self.complain(Part::Name, complaint),
        };
        match (&workflow, &brief) {
            (Some(_), None) => return self.complain(Part::Brief, "The team needs a brief.".into()),
            (None, Some(_)) => {
                return self.complain(Part::Workflow, "With no agents, nobody would read the brief.".into());
            }
            _ => {}
        }
        let (name, team, within) =
            (Some(self.name.text()), feat::Team { workflow, context: brief }, InProject::named(&self.project));
        let new = feat::New { name, team, base: Some(MAIN.into()), within, ..Default::default() };
        let drafts = self.drafts();
        draft_keys(&self.project).iter().for_each(|key| drop(app.drafts.remove(key)));
        app.list.select_when_it_appears(Row::of_scope(&self.project, &feature));
        app.jobs.start(
            format!("Starting {feature}"),
            |cx| new.run(cx),
            |app, outcome| {
                if outcome.is_err() {
                    app.drafts.extend(drafts);
                }
                app.report(outcome.map(|created| {
                    format!("Started {} with {}.", created.name, text::count(created.agents.len(), "agent"))
                }));
            },
        );
        Flow::Close
    }

    fn complain(&mut self, about: Part, complaint: String) -> Flow {
        (self.focus, self.complaint) = (about, Some(complaint));
        Flow::Stay
    }
}

fn draft_keys(project: &str) -> [String; 2] {
    ["name", "brief"].map(|field| format!("{field} {project}"))
}

impl Overlay for Dispatch {
    fn draw(&mut self, frame: &mut Frame, theme: &Theme) {
        let hints: &[_] = match self.focus {
            Part::Name => &[("enter", "next"), ("esc", "keep as a draft")],
            Part::Brief => &[("enter", "next"), ("alt-enter", "new line"), ("esc", "keep as a draft")],
            Part::Workflow => &[("enter", "dispatch"), ("↑ ↓", "choose"), ("tab", "edit"), ("esc", "keep as a draft")],
        };
        let complaint = self
            .complaint
            .as_ref()
            .map(|text| parts::wrap(text, super::text_width(frame), theme[Role::Error]))
            .unwrap_or_default();
        let heights = [3, BRIEF_LINES, self.workflows.len() + 3, complaint.len()];
        let inside =
            super::window(frame, theme, &format!("New feature in {}", self.project), hints, heights.iter().sum());
        let [name, brief, list, error] = heights.map(|lines| u16::try_from(lines).unwrap_or(u16::MAX));
        let layout = Layout::vertical([
            Constraint::Length(name),
            Constraint::Fill(brief),
            Constraint::Fill(list),
            Constraint::Length(error),
        ]);
        let [name, brief, list, error] = inside.layout(&layout);

        self.name.draw(frame, name, "Name", self.focus == Part::Name, theme);
        self.brief.draw(frame, brief, "Brief", self.focus == Part::Brief, theme);
        let choices =
            self.workflows.iter().map(|workflow| (workflow.name.as_str(), workflow.team.description.as_str()));
        let line = |(name, about): (&str, &str)| {
            let name = format!("{:<30}", text::summary(name));
            let about = text::fit(&text::summary(about), usize::from(list.width).saturating_sub(name.len() + 4));
            Line::from(vec![Span::raw(name), Span::styled(about, theme[Role::Muted])])
        };
        let has_focus = self.focus == Part::Workflow;
        let choices = List::new(choices.chain([("none", "Only a branch, a worktree and a shell")]).map(line))
            .block(parts::panel("Workflow", has_focus, theme))
            .highlight_symbol("▸ ")
            .highlight_style(theme[if has_focus { Role::Selected } else { Role::Base }]);
        frame.render_stateful_widget(choices, list, &mut ListState::default().with_selected(Some(self.choice)));
        frame.render_widget(Paragraph::new(complaint), error);
    }

    fn handle(&mut self, event: &Event, app: &mut App) -> Flow {
        self.complaint = None;
        match (super::plain_key(event), self.focus) {
            (Some(KeyCode::Esc), _) => {
                app.drafts.extend(self.drafts());
                return Flow::Close;
            }
            (Some(KeyCode::Enter), Part::Workflow) => return self.submit(app),
            (Some(KeyCode::Enter), Part::Name) if self.feature(app).is_err() => {
                self.complaint = self.feature(app).err()
            }
            (Some(KeyCode::Char(' ')), Part::Name) => self.name.handle(&Event::Key(KeyCode::Char('-').into())),
            (Some(KeyCode::Enter | KeyCode::Tab), Part::Name) | (Some(KeyCode::BackTab), Part::Workflow) => {
                self.focus = Part::Brief
            }
            (Some(KeyCode::Enter | KeyCode::Tab), Part::Brief) | (Some(KeyCode::BackTab), Part::Name) => {
                self.focus = Part::Workflow
            }
            (Some(KeyCode::Tab), Part::Workflow) | (Some(KeyCode::BackTab), Part::Brief) => self.focus = Part::Name,
            (Some(KeyCode::Down | KeyCode::Char('j')), Part::Workflow) => {
                self.choice = (self.choice + 1).min(self.workflows.len())
            }
            (Some(KeyCode::Up | KeyCode::Char('k')), Part::Workflow) => self.choice = self.choice.saturating_sub(1),
            (_, Part::Name) => self.name.handle(event),
            (_, Part::Brief) => self.brief.handle(event),
            (_, Part::Workflow) => {}
        }
        Flow::Stay
    }
}
