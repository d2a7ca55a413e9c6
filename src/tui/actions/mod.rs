//! Everything that a key can do. The footer, the help and the keys all come from this table.

mod attach;
mod delete;
mod general;
mod interrupt;
mod merge;
mod movement;
mod new;
mod open;
mod reply;
mod restart;
mod undo;

pub use attach::ATTACH;
pub use merge::MERGE;
pub use movement::{FIRST, LAST};
pub use new::NEW;
pub use open::OPEN;
pub use reply::REPLY;
pub use restart::RESTART;

use super::app::App;
use super::list::Target;
use crate::model::snapshot::AgentView;

pub struct Action {
    /// Its name in the `[keys]` table and in the footer.
    pub name: &'static str,
    pub about: &'static str,
    pub in_footer: bool,
    pub acts_on_row: bool,
    /// Why it is unavailable now. Cheap, since every frame asks; the operation checks again.
    pub check: fn(&App) -> Result<(), String>,
    pub run: fn(&mut App),
}

pub static ALL: &[&Action] = &[
    &ATTACH,
    &REPLY,
    &NEW,
    &MERGE,
    &RESTART,
    &delete::DELETE,
    &undo::UNDO,
    &OPEN,
    &interrupt::INTERRUPT,
    &movement::DOWN,
    &movement::UP,
    &FIRST,
    &LAST,
    &movement::HALF_PAGE_DOWN,
    &movement::HALF_PAGE_UP,
    &movement::NEXT_PANEL,
    &movement::SCROLL_DOWN,
    &movement::SCROLL_UP,
    &general::HELP,
    &general::QUIT,
];

impl Action {
    /// One that is always available and changes nothing but the screen.
    const fn plain(name: &'static str, about: &'static str, run: fn(&mut App)) -> Self {
        Self { name, about, in_footer: false, acts_on_row: false, check: |_| Ok(()), run }
    }

    const fn on_row(
        name: &'static str,
        about: &'static str,
        check: fn(&App) -> Result<(), String>,
        run: fn(&mut App),
    ) -> Self {
        Self { name, about, in_footer: true, acts_on_row: true, check, run }
    }
}

fn target(app: &App) -> Result<Target<'_>, String> {
    app.target().ok_or_else(|| "There is no project yet. Run pm in a git repository.".into())
}

fn feature(app: &App) -> Result<Target<'_>, String> {
    Some(target(app)?).filter(|target| !target.is_main()).ok_or_else(|| "Select a feature; main stays.".into())
}

fn agent(app: &App) -> Result<(Target<'_>, &AgentView), String> {
    let target = target(app)?;
    Ok((target, target.agent.ok_or_else(|| format!("{} has no agent.", target.label()))?))
}
