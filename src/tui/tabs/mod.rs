//! The tabs of the Agents view's detail. A new one is a file here and a line below.

pub mod reader;

use std::any::Any;

use ratatui::layout::Rect;

use super::app::App;
use super::canvas::Canvas;
use super::cursor::Motion;
use super::list::Target;

macro_rules! tabs {
    ($($file:ident,)*) => {
        $(pub mod $file;)*

        pub fn all() -> Vec<Box<dyn Tab>> {
            vec![$(Box::new($file::open())),*]
        }
    };
}

tabs! {
    conversation,
    pane,
    diff,
    summary,
    mail,
}

pub trait Tab: Any {
    fn title(&self) -> &'static str;

    /// `panel` is the box around `area`, on whose border it may write.
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, panel: Rect, target: Target, app: &App);

    fn steer(&mut self, motion: Motion);

    /// It goes off screen, and should cost nothing until it is drawn again.
    fn hide(&mut self) {}
}
