//! How freed memory is treated.

/// Returns the free pages between those in use, as after a large piece of work.
#[cfg_attr(target_env = "gnu", expect(unsafe_code))]
pub fn trim() {
    // SAFETY: it takes an integer, and the allocator's own lock.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::malloc_trim(0)
    };
}

/// For a process that lives all day and whose threads come and go. glibc would otherwise keep, for each
/// thread, the most that it ever used.
#[cfg_attr(target_env = "gnu", expect(unsafe_code))]
pub fn give_back_eagerly() {
    #[cfg(target_env = "gnu")]
    {
        use nix::libc::{M_ARENA_MAX, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, mallopt};
        const LARGE: i32 = 128 << 10;
        for (setting, value) in [(M_ARENA_MAX, 1), (M_MMAP_THRESHOLD, LARGE), (M_TRIM_THRESHOLD, LARGE)] {
            // SAFETY: it takes two integers, and the allocator's own lock.
            unsafe { mallopt(setting, value) };
        }
    }
}
