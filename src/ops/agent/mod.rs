//! Agents: starting and stopping them, and speaking to them as the person.

mod answer;
mod delete;
mod fork;
mod interrupt;
pub mod launch;
pub mod link;
mod list;
mod log;
mod mode;
pub mod pane;
mod reply;
mod report;
mod restart;
mod revive;
mod spawn;
mod stop;
mod sweep;
pub mod team;
mod why;

pub use answer::{Answer, Answered};
pub use delete::{Delete, Deleted};
pub use fork::Fork;
pub use interrupt::{Interrupt, Interrupted};
pub use launch::Started;
pub use list::{List, Listed};
pub use log::{Log, Logged, page, telling_screen};
pub use mode::{InMode, Mode};
pub use reply::{Replied, Reply};
pub use report::Report;
pub use restart::{Restart, Restarted, Verdict, restart_deferred};
pub use revive::{may_revive, revive};
pub use spawn::Spawn;
pub use stop::{Stop, Stopped, halt};
pub use sweep::has_draft;
pub use why::{Explained, Why};
