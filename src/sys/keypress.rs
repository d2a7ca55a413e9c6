//! Waiting for any key on this process's terminal.

use std::io::{self, PipeWriter};
use std::os::fd::AsFd;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::termios::{self, FlushArg, LocalFlags, SetArg, Termios};

/// Dropping it ends the wait, and leaves the terminal as it was with no key pending.
pub struct Keypress {
    before: Termios,
    _cancel: PipeWriter,
}

impl Keypress {
    pub fn await_one(pressed: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        super::process::take_terminal()?;
        let before = termios::tcgetattr(io::stdin())?;
        let mut quiet = before.clone();
        quiet.local_flags -= LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG;
        termios::tcsetattr(io::stdin(), SetArg::TCSAFLUSH, &quiet)?;
        let (cancelled, _cancel) = io::pipe()?;
        super::detach(move || {
            let stdin = io::stdin();
            let mut either = [stdin.as_fd(), cancelled.as_fd()].map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            while poll(&mut either, PollTimeout::NONE) == Err(Errno::EINTR) {}
            if either[0].revents() == Some(PollFlags::POLLIN) {
                pressed();
            }
        });
        Ok(Self { before, _cancel })
    }
}

impl Drop for Keypress {
    fn drop(&mut self) {
        let _ = termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &self.before);
        let _ = termios::tcflush(io::stdin(), FlushArg::TCIFLUSH);
    }
}
