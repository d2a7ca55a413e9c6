//! The processes that run on their own, and the loops inside them.

pub mod driver;
pub mod feed;
pub mod guide;
pub mod hook;
pub mod mirror;
pub mod novelty;
pub mod runner;
pub mod sideline;
pub mod watcher;
