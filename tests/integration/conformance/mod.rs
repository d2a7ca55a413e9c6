//! What every harness must do, written once and run against each real one.

macro_rules! conformance {
    ($($check:ident,)*) => {
        conformance!(claude_code: Claude: $($check)*);
        conformance!(codex: Codex: $($check)*);
        conformance!(opencode: Opencode: $($check)*);
    };
    ($module:ident: $harness:ident: $($check:ident)*) => {
        mod $module {
            $(
                #[test]
                #[ignore = "needs the harness; run tests/run"]
                fn $check() {
                    super::$check(super::Case::new(crate::support::Harness::$harness));
                }
            )*
        }
    };
}

mod case;
mod guidance;
mod life;
mod limits;
mod unattended;

pub use case::Case;

pub const AGENT: &str = "reviewer@login";
