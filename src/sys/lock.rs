//! Open-file-description locks. They end with their process, whatever killed it, and can be
//! probed without being taken.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use nix::errno::Errno;
use nix::libc;

/// Held until dropped. The file is never replaced or removed while it matters.
#[derive(Debug)]
pub struct Lock {
    file: File,
}

/// One file holds several independent locks, one on each byte.
pub type Slot = u8;

impl Lock {
    pub fn acquire(path: &Path, slot: Slot) -> io::Result<Self> {
        let file = open(path)?;
        control(&file, libc::F_OFD_SETLKW, slot)?;
        Ok(Self { file })
    }

    /// None if someone else holds it.
    pub fn try_acquire(path: &Path, slot: Slot) -> io::Result<Option<Self>> {
        let file = open(path)?;
        match control(&file, libc::F_OFD_SETLK, slot) {
            Ok(_) => Ok(Some(Self { file })),
            Err(Errno::EAGAIN | Errno::EACCES) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// An empty file, whose holder shares the lock. A child with it as its input keeps the lock
    /// held until it ends, even if this process is killed first.
    pub fn as_input(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// The first of `slots` that someone holds.
    pub fn first_held(path: &Path, slots: &[Slot]) -> Option<Slot> {
        let file = File::open(path).ok()?;
        let is_held = |found: libc::flock| found.l_type != libc::F_UNLCK as libc::c_short;
        slots.iter().copied().find(|&slot| control(&file, libc::F_OFD_GETLK, slot).is_ok_and(is_held))
    }
}

fn open(path: &Path) -> io::Result<File> {
    let open = || File::options().read(true).write(true).create(true).truncate(false).open(path);
    open().or_else(|_| path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| open()))
}

#[expect(unsafe_code)]
fn control(file: &File, command: libc::c_int, slot: Slot) -> nix::Result<libc::flock> {
    // SAFETY: `flock` is plain integers, for which zero is valid.
    let mut range: libc::flock = unsafe { std::mem::zeroed() };
    range.l_type = libc::F_WRLCK as libc::c_short;
    range.l_start = slot.into();
    range.l_len = 1;
    loop {
        // SAFETY: the descriptor is open and `range` outlives the call.
        match Errno::result(unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut range) }) {
            Err(Errno::EINTR) => {}
            result => return result.map(|_| range),
        }
    }
}
