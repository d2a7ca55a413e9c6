//! Taking over the terminal, and giving it back however pm ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crossterm::event::{self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use crate::model::{IoContext, Result};

/// A frame goes out in one write.
const FRAME_BYTES: usize = 64 << 10;
/// Buttons and the wheel. crossterm's own command also reports every move, each costing a frame.
const REPORT_CLICKS: &str = "\x1b[?1000h\x1b[?1006h";

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// Never dropped, because ratatui panics when it cannot show the cursor on a terminal that has closed.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    has_mouse: bool,
}

impl Screen {
    pub fn enter() -> Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // The panic may be on another thread, and the screen is gone.
            std::process::exit(101);
        }));
        let terminal = take_over().inspect_err(|_| give_back()).cannot("set up the terminal")?;
        Ok(Self { terminal: ManuallyDrop::new(terminal), has_mouse: false })
    }

    pub fn draw(&mut self, with_mouse: bool, render: impl FnOnce(&mut Frame)) -> Result<()> {
        let switched = match (std::mem::replace(&mut self.has_mouse, with_mouse), with_mouse) {
            (false, true) => execute!(io::stdout(), Print(REPORT_CLICKS)),
            (true, false) => execute!(io::stdout(), DisableMouseCapture),
            _ => Ok(()),
        };
        switched.and_then(|()| self.terminal.draw(render).map(drop)).cannot("draw on the terminal")
    }

    /// Lets `other` have the terminal for a while.
    pub fn lend<T>(&mut self, other: impl FnOnce() -> Result<T>) -> Result<T> {
        give_back();
        let outcome = other();
        // The reader that was dropped may have left its call to stop unheard, and crossterm
        // overlooks a key that arrives together with that.
        let _ = event::poll(Duration::ZERO);
        (*self.terminal, self.has_mouse) = (take_over().cannot("set up the terminal")?, false);
        outcome
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

/// Rings the terminal's bell, unless another program has the terminal.
pub fn ring() {
    let _ = IS_TAKEN.load(Ordering::Relaxed).then(|| execute!(io::stdout(), Print('\x07')));
}

fn take_over() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
    IS_TAKEN.store(true, Ordering::Relaxed);
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout())))
}

fn give_back() {
    IS_TAKEN.store(false, Ordering::Relaxed);
    // The terminal may have closed, and then there is nothing to restore.
    let _ = execute!(io::stdout(), DisableMouseCapture, DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}
