//! Taking over the terminal, and giving it back however pm ends.

use std::io::{self, BufWriter, Stdout};
use std::mem::ManuallyDrop;

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

use crate::model::{IoContext, Result};

/// A frame goes out in one write.
const FRAME_BYTES: usize = 64 << 10;

/// Never dropped, because ratatui panics when it cannot show the cursor on a terminal that has closed.
pub struct Screen(ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Screen {
    pub fn enter() -> Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // The panic may be on another thread, and the screen is gone.
            std::process::exit(101);
        }));
        take_over().map(ManuallyDrop::new).map(Self).inspect_err(|_| give_back()).cannot("set up the terminal")
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> Result<()> {
        self.0.draw(render).map(drop).cannot("draw on the terminal")
    }

    /// Lets `other` have the terminal for a while.
    pub fn lend<T>(&mut self, other: impl FnOnce() -> Result<T>) -> Result<T> {
        give_back();
        let outcome = other();
        *self.0 = take_over().cannot("set up the terminal")?;
        outcome
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<Terminal<CrosstermBackend<BufWriter<Stdout>>>> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
    Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout())))
}

fn give_back() {
    // The terminal may have closed, and then there is nothing to restore.
    let _ = execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}
