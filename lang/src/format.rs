//! The format of a save, which also says how its rules are read.

/// A seed and moves must always give the same game. So a correction that could change a game's course raises the
/// format, and the one place that makes it keeps the earlier result for earlier saves. `docs/saves.md` lists them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SaveFormat {
    One = 1,
    Two = 2,
    /// Every game that is loaded from its files.
    #[default]
    Three = 3,
}

impl SaveFormat {
    pub fn numbered(number: u64) -> Option<SaveFormat> {
        [SaveFormat::One, SaveFormat::Two, SaveFormat::Three].into_iter().find(|format| format.number() == number)
    }

    pub fn number(self) -> u64 {
        self as u64
    }
}
