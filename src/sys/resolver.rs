//! Looking up hosts and users in a statically linked program.

/// A static glibc would load the modules that this machine's `nsswitch.conf` names. Those were built for
/// another glibc, and can crash it.
#[cfg_attr(all(target_env = "gnu", target_feature = "crt-static"), expect(unsafe_code))]
pub fn use_built_in_lookups() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        use std::ffi::{c_char, c_int};
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both are C strings that live for ever, and no other thread has started.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
