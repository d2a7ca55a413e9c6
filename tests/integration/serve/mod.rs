//! `pm serve`, its API, its pushes and its web app.

mod access;
mod api;
mod app;
mod push;
