//! The kinds of error and warning that a program can tell apart. `docs/errors.md` lists them.

macro_rules! error_codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of an error or a warning. A message may be reworded, but a code keeps its name and its meaning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorCode {
            $($(#[$doc])* $variant,)*
        }

        impl ErrorCode {
            /// Every code.
            pub const ALL: &[ErrorCode] = &[$(ErrorCode::$variant),*];

            /// Its name in JSON, such as `unknown-name`.
            pub fn name(self) -> &'static str {
                match self {
                    $(ErrorCode::$variant => $name,)*
                }
            }
        }
    };
}

error_codes! {
    /// No game has this name, or the folder holds no game.
    UnknownGame = "unknown-game",
    /// No bundle has this name.
    UnknownBundle = "unknown-bundle",
    /// A file is missing, or cannot be read as what it should be.
    UnreadableFile = "unreadable-file",
    /// A file's encoding, or the tab of a workbook, had to be guessed.
    UncertainFile = "uncertain-file",
    /// A file cannot be written.
    UnwritableFile = "unwritable-file",
    /// A file is there already, and was left alone.
    FileExists = "file-exists",
    /// A save or an exported page is not as cardlaw wrote it.
    DamagedFile = "damaged-file",
    /// A file was written by a later version of cardlaw.
    NewerFormat = "newer-format",
    /// A card's image cannot be shown.
    BadImage = "bad-image",
    /// A bundle cannot be fetched from its source.
    CannotFetch = "cannot-fetch",

    /// The text is no sentence of the language.
    Syntax = "syntax",
    /// A word is right but for its capitals.
    WrongCase = "wrong-case",
    /// Nothing has this name or number.
    UnknownName = "unknown-name",
    /// One thing is defined, or said, twice.
    DefinedTwice = "defined-twice",
    /// One name would have two meanings, as when two bundles define it.
    NameClash = "name-clash",
    /// A definition cannot be replaced in this way.
    BadRedefinition = "bad-redefinition",
    /// The words could mean more than one thing.
    Ambiguous = "ambiguous",
    /// A value is not of the type that is needed.
    WrongType = "wrong-type",
    /// An operation or a function has too many arguments, too few, or the wrong kind.
    WrongArguments = "wrong-arguments",
    /// A value is outside the range that is allowed.
    InvalidValue = "invalid-value",
    /// A value must be known before the game starts, and this one is not.
    NotConstant = "not-constant",
    /// This cannot be assigned or changed.
    ReadOnly = "read-only",
    /// A definition or a sentence lacks a part that it needs.
    Incomplete = "incomplete",
    /// A sentence or a value cannot stand where it does.
    Misplaced = "misplaced",
    /// The language, or this setting, cannot do what is asked.
    Unsupported = "unsupported",
    /// Definitions or files depend on each other in a circle.
    Circular = "circular",
    /// There is no end to the values that would have to be tried.
    Unbounded = "unbounded",
    /// The game or the request is past one of the stated limits.
    OverLimit = "over-limit",
    /// This does nothing, or can never happen.
    NoEffect = "no-effect",
    /// This has a meaning, but probably not the one that was meant.
    LikelyMistake = "likely-mistake",
    /// This would read or show what a player may not see.
    HiddenInformation = "hidden-information",

    /// A card's text cannot be read with the game's phrases.
    UnreadableText = "unreadable-text",
    /// A phrase's words or gaps do not fit its definition.
    BadPhrase = "bad-phrase",
    /// A card's text and its properties disagree.
    TextMismatch = "text-mismatch",
    /// A card's text does not fit on the printed card.
    TextOverflow = "text-overflow",
    /// A cell of a card sheet holds no value of its column's type.
    BadCell = "bad-cell",
    /// A row or a column of a card sheet may not be read as it was meant.
    SheetLayout = "sheet-layout",
    /// A deck list breaks the game's rules for decks.
    IllegalDeck = "illegal-deck",

    /// The move is not legal now.
    IllegalMove = "illegal-move",
    /// A rule divided by zero, or made a number that is too large.
    Arithmetic = "arithmetic",
    /// The rules ran on without coming to a decision.
    EndlessLoop = "endless-loop",
    /// The game's own rules stopped it, with `fail`.
    RuleFailed = "rule-failed",
    /// The game is not over, and the player to move has no legal move.
    Stalled = "stalled",
    /// A search ran out of tries, so its answer may be incomplete.
    SearchGaveUp = "search-gave-up",
    /// A scenario did not go as it says.
    ExpectationFailed = "expectation-failed",

    /// A request, an argument or a setting is malformed, or does not fit the others.
    BadRequest = "bad-request",
    /// The request makes sense, but not at this point in the game.
    WrongMoment = "wrong-moment",
    /// Whoever asked may not do this at the table.
    NotPermitted = "not-permitted",
    /// A game that is not saved was lost, or would be.
    UnsavedGame = "unsaved-game",
    /// The work was stopped before it had a result.
    Interrupted = "interrupted",
    /// The system or this build lacks something, such as a port, a thread or the engine for browsers.
    Unavailable = "unavailable",
}

impl std::fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
