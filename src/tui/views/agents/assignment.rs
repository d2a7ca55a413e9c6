//! Above the conversation: the task that the selected agent is working on.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use crate::model::memory::task::Task;
use crate::model::text;
use crate::model::trash::Which;
use crate::ops::task;
use crate::runtime::watcher::Change;
use crate::store::Project;
use crate::tui::app::App;
use crate::tui::canvas::Canvas;
use crate::tui::list::Target;
use crate::tui::query::Query;
use crate::tui::theme::Role;

#[derive(Clone, PartialEq)]
struct Who {
    project: Project,
    scope: Which,
    agent: String,
    tasks_of_scope: Vec<String>,
}

#[derive(Default)]
pub struct Assignment(Query<(Who, u64), Option<Task>>);

impl Assignment {
    /// Draws at the top of `area`, and returns what is left below.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect, target: Target, app: &App) -> Rect {
        let Some(agent) = target.agent.filter(|_| !target.is_afar()) else { return area };
        let who = Who {
            project: Project::of(target.project),
            scope: Which { id: target.scope.id.clone(), name: target.scope.name.clone() },
            agent: agent.name.clone(),
            tasks_of_scope: target.scope.tasks.clone(),
        };
        let question = (who.clone(), app.revision(Change::Memory));
        let answer = self.0.ask(app, question, |_, (who, _)| {
            task::current_of(&who.project, &who.scope, &who.agent, &who.tasks_of_scope)
        });
        let Some(task) =
            answer.as_ref().filter(|answer| answer.question.0 == who).and_then(|answer| answer.value.as_ref())
        else {
            return area;
        };
        let [line, below] = area.layout(&Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]));
        let label = format!("Task {}  ", task.id);
        let title = text::fit(&text::summary(&task.title), usize::from(area.width).saturating_sub(label.len()));
        canvas.put(Line::from(vec![Span::styled(label, canvas.theme[Role::Muted]), title.into()]), line);
        below
    }
}
