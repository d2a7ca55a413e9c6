//! The views. A new one is a file here and a line below.

use std::any::Any;
use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use ratatui::layout::Rect;

use super::actions::Action;
use super::app::App;
use super::canvas::Canvas;
use super::cursor::Motion;

macro_rules! views {
    ($($file:ident,)*) => {
        $(pub mod $file;)*

        pub static ALL: &[Kind] = &[$($file::VIEW),*];
    };
}

views! {
    agents,
    board,
    backlog,
    decisions,
    activity,
    runs,
    cost,
    settings,
}

/// The views that a narrow header leaves out.
pub const MINOR: [&str; 2] = [runs::TITLE, cost::TITLE];

type Shared = Rc<RefCell<dyn View>>;

pub struct Kind {
    pub title: &'static str,
    pub open: fn() -> Shared,
    /// Whether it shows the selected scope, so that keys may act on that.
    pub shows_rows: bool,
    /// Its own actions, of which the first switches to it.
    pub actions: &'static [Action],
}

pub trait View: Any {
    fn draw(&mut self, canvas: &mut Canvas, area: Rect, app: &App);

    fn steer(&mut self, motion: Motion, app: &mut App);

    /// It goes off screen, and should cost nothing until it is drawn again.
    fn hide(&mut self) {}
}

pub fn open<V: View + Default>() -> Shared {
    Rc::new(RefCell::new(V::default()))
}

/// One of each, which keeps its place while another is on show.
pub struct Views {
    all: Vec<Shared>,
    current: usize,
    /// The project that the views of one project show.
    pub project: String,
}

impl Default for Views {
    fn default() -> Self {
        Self { all: ALL.iter().map(|kind| (kind.open)()).collect(), current: 0, project: String::new() }
    }
}

impl Views {
    pub fn current(&self) -> Shared {
        self.all[self.current].clone()
    }

    pub fn title(&self) -> &'static str {
        ALL[self.current].title
    }

    pub fn shows_rows(&self) -> bool {
        ALL[self.current].shows_rows
    }

    pub fn get<V: View>(&self) -> RefMut<'_, V> {
        let as_wanted =
            |view: &'_ Shared| -> bool { view.try_borrow().is_ok_and(|view| (&*view as &dyn Any).is::<V>()) };
        let view =
            self.all.iter().find(|view| as_wanted(view)).expect("a view is asked for only while it is not at work");
        RefMut::map(view.borrow_mut(), |view| (view as &mut dyn Any).downcast_mut().expect("its type was just checked"))
    }
}

pub fn show(app: &mut App, title: &str) {
    let wanted = ALL.iter().position(|kind| kind.title == title).unwrap_or_default();
    if wanted != app.views.current {
        app.views.current().borrow_mut().hide();
        if let Some(target) = app.target().filter(|_| app.views.shows_rows()) {
            app.views.project = target.project.name.clone();
        }
        // A filter means the same only among views of the same rows.
        if !(app.views.shows_rows() && ALL[wanted].shows_rows) {
            app.set_filter("");
        }
        app.views.current = wanted;
    }
}

pub fn steer(app: &mut App, motion: Motion) {
    app.views.current().borrow_mut().steer(motion, app);
}
