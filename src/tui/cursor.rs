//! Moving about, in terms that every view and list shares.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Motion {
    Lines(isize),
    HalfPages(isize),
    Start,
    End,
    Across(isize),
    NextPanel,
}

impl Motion {
    /// How far down it goes in a panel with room for `height` things.
    pub fn distance(self, height: usize) -> isize {
        match self {
            Self::Lines(lines) => lines,
            Self::HalfPages(pages) => pages * (height / 2).max(1).cast_signed(),
            Self::Start => isize::MIN,
            Self::End => isize::MAX,
            Self::Across(_) | Self::NextPanel => 0,
        }
    }
}

/// A place in a list, and how far that is scrolled.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub at: usize,
    offset: usize,
    height: usize,
}

impl Cursor {
    pub fn steer(&mut self, motion: Motion, length: usize) {
        self.at = self.at.saturating_add_signed(self.distance(motion)).min(length.saturating_sub(1));
    }

    pub fn distance(&self, motion: Motion) -> isize {
        motion.distance(self.height)
    }

    /// What is on screen, after scrolling as little as it takes to show the cursor and the thing before it.
    pub fn window(&mut self, length: usize, height: usize) -> Range<usize> {
        (self.at, self.height) = (self.at.min(length.saturating_sub(1)), height);
        let offset = self.offset.min(self.at.saturating_sub(1)).max((self.at + 1).saturating_sub(height));
        self.offset = offset.min(length.saturating_sub(height));
        self.offset..length.min(self.offset + height)
    }
}
