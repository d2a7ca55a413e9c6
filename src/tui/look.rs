//! What the config says of the dashboard. A fault in it is shown, and the rest goes on by the defaults.

use std::sync::Arc;

use super::colour::Depth;
use super::keys::Keys;
use super::theme::{self, Theme};
use crate::model::Failure;
use crate::model::failure::Kind;
use crate::model::sign::Glyphs;
use crate::model::workflow::Tier;
use crate::ops::Context;
use crate::store::config;

pub struct Look {
    pub theme: Arc<Theme>,
    pub glyphs: Glyphs,
    pub keys: Keys,
    pub tmux_key: String,
    pub takes_mouse: bool,
    pub faults: Vec<Failure>,
}

impl Look {
    pub fn load(cx: &Context) -> Self {
        let (cx, depth) = (&cx.apart(), Depth::from_env());
        let config = cx.or_warn(cx.config(None)).unwrap_or_default().global;
        let locate = |key: &[&str]| config::locate(&cx.dirs, None, Tier::Global, key);
        let theme = Theme::load(&cx.dirs, config.dashboard.theme.as_deref().unwrap_or(theme::DEFAULT), depth).map_err(
            |failure| {
                if failure.kind == Kind::NotFound { failure.context(locate(&["dashboard", "theme"])) } else { failure }
            },
        );
        let (keys, faults) = Keys::load(&config.keys, &locate);
        faults.into_iter().for_each(|fault| cx.warn(fault));
        Self {
            theme: Arc::new(cx.or_warn(theme).unwrap_or_else(|| Theme::standard(depth))),
            glyphs: config.dashboard.glyphs,
            keys,
            tmux_key: config.dashboard.tmux_key().into(),
            takes_mouse: config.dashboard.mouse != Some(false),
            faults: cx.take_warnings(),
        }
    }
}
