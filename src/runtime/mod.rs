//! The processes that run on their own, and the loops inside them.

pub mod driver;
pub mod feed;
pub mod guide;
pub mod hook;
mod link;
pub mod mirror;
pub mod novelty;
pub mod remote;
pub mod runner;
pub mod sideline;
pub mod watcher;
