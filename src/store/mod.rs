//! The only code that knows where pm's files are and what is in them.

pub mod agent;
pub mod assets;
pub mod attachments;
pub mod checks;
pub mod chores;
pub mod conduct;
pub mod config;
pub mod connection;
pub mod dirs;
pub mod docs;
pub mod drafts;
pub mod file;
pub mod foreign;
pub mod grants;
pub mod hooks;
pub mod inbox;
pub mod intents;
pub mod jobs;
pub mod journal;
pub mod landing;
pub mod ledger;
pub mod library;
pub mod lines;
mod machine;
pub mod memory;
pub mod ports;
pub mod project;
pub mod registry;
pub mod rounds;
pub mod scopes;
pub mod skills;
pub mod summary;
pub mod themes;
pub mod trash;

pub use dirs::Dirs;
pub use project::Project;
