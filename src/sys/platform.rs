//! What Linux does better, and a portable way to do each elsewhere.

cfg_select! {
    target_os = "linux" => { pub use linux::*; }
    _ => { pub use portable::*; }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::{self, File};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::Command;

    use nix::errno::Errno;
    use nix::libc;
    use nix::sched::{sched_getaffinity, sched_getcpu, sched_setaffinity};
    use nix::unistd::Pid;
    use signal_hook::iterator::Signals;

    /// Makes orphaned descendants children of this process, so that they can still be found.
    pub fn adopt_orphans() -> io::Result<()> {
        Ok(nix::sys::prctl::set_child_subreaper(true)?)
    }

    /// Has the child end even if this process is killed outright.
    #[expect(unsafe_code)]
    pub fn end_with_parent(command: &mut Command) -> &mut Command {
        // SAFETY: prctl is async-signal-safe.
        unsafe { command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(nix::sys::signal::SIGTERM)?)) }
    }

    pub fn current_core() -> Option<usize> {
        sched_getcpu().ok()
    }

    /// Moves this thread off `core` if it may run elsewhere. It is free to come back.
    pub fn leave_core(core: usize) -> io::Result<()> {
        let this_thread = Pid::from_raw(0);
        let allowed = sched_getaffinity(this_thread)?;
        let mut others = allowed;
        others.unset(core)?;
        sched_setaffinity(this_thread, &others)?;
        Ok(sched_setaffinity(this_thread, &allowed)?)
    }

    pub struct DirectoryWatch(signal_hook::iterator::Handle);

    impl Drop for DirectoryWatch {
        fn drop(&mut self) {
            self.0.close();
        }
    }

    /// Every process with its parent.
    pub fn parents() -> Vec<(i32, i32)> {
        let with_parent = |entry: fs::DirEntry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            // The fields are `pid (name) state parent`, and the name may hold anything.
            Some((pid, String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?))
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(with_parent).collect()
    }

    /// Calls `changed` whenever a file in `dir` does.
    ///
    /// dnotify takes none of the user's 128 inotify instances, which the harnesses need.
    #[expect(unsafe_code)]
    pub fn watch_directory(dir: &Path, changed: impl Fn() + Send + 'static) -> io::Result<DirectoryWatch> {
        const MODIFY_CREATE_OR_RENAME: u32 = 0x02 | 0x04 | 0x10;
        const MULTISHOT: u32 = 0x8000_0000;
        let mut signals = Signals::new([libc::SIGIO])?;
        let dir = File::open(dir)?;
        // SAFETY: the descriptor is open, and the argument is an integer.
        Errno::result(unsafe { libc::fcntl(dir.as_raw_fd(), libc::F_NOTIFY, MODIFY_CREATE_OR_RENAME | MULTISHOT) })?;
        let watch = DirectoryWatch(signals.handle());
        crate::sys::detach(move || {
            let _watched = dir;
            signals.forever().for_each(|_| changed());
        });
        Ok(watch)
    }

    /// Calls `using` with a name for `path` that fits the 108 bytes of a socket address.
    pub fn with_short_path<T>(path: &Path, using: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        match path.parent().zip(path.file_name()) {
            Some((dir, name)) if path.as_os_str().len() > 100 => {
                let dir = File::open(dir)?;
                using(&Path::new(&format!("/proc/self/fd/{}", dir.as_raw_fd())).join(name))
            }
            _ => using(path),
        }
    }

    /// The programs that a thread starts inherit its cores.
    #[test]
    fn a_thread_that_has_left_a_core_may_still_use_them_all() {
        let cores = || sched_getaffinity(Pid::from_raw(0)).unwrap();
        let before = cores();
        let _ = leave_core(current_core().unwrap());
        assert_eq!(cores(), before);
    }
}

#[cfg(any(test, not(target_os = "linux")))]
mod portable {
    use std::io;
    use std::path::Path;
    use std::process::{Command, Stdio};

    use notify::Watcher;

    pub type DirectoryWatch = notify::RecommendedWatcher;

    pub fn adopt_orphans() -> io::Result<()> {
        Ok(())
    }

    pub fn end_with_parent(command: &mut Command) -> &mut Command {
        command
    }

    pub fn current_core() -> Option<usize> {
        None
    }

    pub fn leave_core(_: usize) -> io::Result<()> {
        Ok(())
    }

    pub fn parents() -> Vec<(i32, i32)> {
        let Ok(ps) = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).stdout(Stdio::piped()).spawn() else {
            return Vec::new();
        };
        let own = ps.id().cast_signed();
        let listing = ps.wait_with_output().map_or_default(|output| output.stdout);
        let pair = |line: &str| {
            let mut numbers = line.split_whitespace().flat_map(str::parse);
            numbers.next().zip(numbers.next())
        };
        String::from_utf8_lossy(&listing).lines().filter_map(pair).filter(|&(pid, _)| pid != own).collect()
    }

    pub fn watch_directory(dir: &Path, changed: impl Fn() + Send + 'static) -> io::Result<DirectoryWatch> {
        let config = notify::Config::default().with_event_kinds(notify::EventKindMask::CORE);
        let mut watcher = notify::RecommendedWatcher::new(move |_| changed(), config).map_err(io::Error::other)?;
        watcher.watch(dir, notify::RecursiveMode::NonRecursive).map_err(io::Error::other)?;
        Ok(watcher)
    }

    pub fn with_short_path<T>(path: &Path, using: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        using(path)
    }

    #[test]
    fn the_portable_ways_work_here_too() {
        let this = (std::process::id().cast_signed(), std::os::unix::process::parent_id().cast_signed());
        adopt_orphans().unwrap();
        leave_core(current_core().unwrap_or_default()).unwrap();
        assert!(end_with_parent(&mut Command::new("true")).status().unwrap().success());
        assert!(parents().contains(&this));

        let dir = tempfile::tempdir().unwrap();
        let (changed, changes) = std::sync::mpsc::channel();
        let _watch = watch_directory(dir.path(), move || changed.send(()).unwrap_or_default()).unwrap();
        with_short_path(&dir.path().join("file"), |path| std::fs::write(path, "")).unwrap();
        changes.recv_timeout(std::time::Duration::from_secs(30)).unwrap();
    }
}
