//! Agents: starting and stopping them, and speaking to them as the person.

mod answer;
pub mod launch;
pub mod link;
mod list;
mod log;
mod reply;
mod report;
mod restart;
mod spawn;
mod stop;

pub use answer::{Answer, Answered};
pub use launch::Started;
pub use list::{List, Listed};
pub use log::{Log, Logged, page, screen};
pub use reply::{Replied, Reply};
pub use report::Report;
pub use restart::{Restart, Restarted, revive};
pub use spawn::Spawn;
pub use stop::{Stop, Stopped, halt};
