//! Workflows: which there are, and what the caller's says.

mod list;
mod show;

pub use list::List;
pub use show::{Show, Shown};
