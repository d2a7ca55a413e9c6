//! Pieces that several views share. Text from outside gets onto the screen only through them.

pub mod field;
pub mod markdown;
pub mod parts;
pub mod passage;
pub mod syntax;
