//! Wake-ups through FIFOs: free while idle, no inotify instance, and usable from a sandbox.
//!
//! Each listener hangs its own FIFO in a directory, and a ring reaches them all. Listen first and
//! then look for work, so that nothing falls between the two.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::libc;
use nix::sys::stat::Mode;

pub struct Bell {
    fifo: File,
    path: PathBuf,
}

impl Bell {
    pub fn listen(dir: &Path) -> io::Result<Self> {
        fs::create_dir_all(dir)?;
        let name = super::unique_name();
        // Hidden until it is open, because a ring removes any FIFO that has no reader.
        let (hidden, path) = (dir.join(format!(".{name}")), dir.join(name));
        nix::unistd::mkfifo(&hidden, Mode::S_IRUSR | Mode::S_IWUSR)?;
        // Also open for writing, or every ringer's close would read as the end of the file.
        let fifo = File::options().read(true).write(true).open(&hidden)?;
        fs::rename(hidden, &path)?;
        Ok(Self { fifo, path })
    }

    pub fn unlink(&self) {
        let _ = fs::remove_file(&self.path);
    }

    /// Blocks until a ring. False if `timeout` passed first.
    pub fn wait(&self, timeout: Option<Duration>) -> io::Result<bool> {
        Ok(super::wait_readable(&self.fifo, timeout)? && (&self.fifo).read(&mut [0; 512])? > 0)
    }
}

impl Drop for Bell {
    fn drop(&mut self) {
        self.unlink();
    }
}

/// Wakes everyone who listens in `dir`, and says whether anyone does.
pub fn ring(dir: &Path) -> bool {
    let is_bell = |entry: &fs::DirEntry| {
        !entry.file_name().as_encoded_bytes().starts_with(b".") && entry.file_type().is_ok_and(|kind| kind.is_fifo())
    };
    let mut heard = false;
    for bell in fs::read_dir(dir).into_iter().flatten().flatten().filter(is_bell) {
        match File::options().write(true).custom_flags(libc::O_NONBLOCK).open(bell.path()) {
            Ok(mut fifo) => {
                // A full FIFO has been rung already.
                let _ = fifo.write(&[1]);
                heard = true;
            }
            Err(error) if error.raw_os_error() == Some(libc::ENXIO) => drop(fs::remove_file(bell.path())),
            Err(_) => {}
        }
    }
    heard
}
