//! The syntax tree. Any sentence may stand anywhere; the checker says where one does not belong.

mod bots;
mod effects;
mod phrases;
mod timing;
mod values;

pub use bots::*;
pub use effects::*;
pub use phrases::*;
pub use timing::*;
pub use values::{Binary, Expr, ExprKind};

use crate::source::Span;

/// A name, a word or a quoted text, in its place.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Sentence {
    pub kind: SentenceKind,
    /// Without the block.
    pub span: Span,
    pub block: Option<Vec<Sentence>>,
}

impl Sentence {
    pub fn children(&self) -> &[Sentence] {
        self.block.as_deref().unwrap_or_default()
    }

    /// With its block.
    pub fn extent(&self) -> Span {
        self.children().last().map_or(self.span, |last| self.span.to(last.extent()))
    }

    /// The first `key:` line of its block.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.children().iter().find_map(|line| match &line.kind {
            SentenceKind::Field(field) if field.key.text == key => Some(field),
            _ => None,
        })
    }

    /// What a `picks` or `find` chooses from.
    pub fn selection(&self) -> Option<&Selection> {
        match &self.kind {
            SentenceKind::Pick(pick) => Some(&pick.selection),
            SentenceKind::Find(selection) => Some(selection),
            _ => None,
        }
    }

    /// Visits this sentence and all those inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Sentence)) {
        visit(self);
        self.children().iter().for_each(|child| child.walk(visit));
    }
}

#[derive(Clone, Debug)]
pub enum SentenceKind {
    // Declarations
    Import {
        target: Import,
        options: Vec<(Name, Expr)>,
    },
    Game {
        title: Name,
        fewest: i64,
        most: i64,
    },
    Zone {
        name: Name,
        traits: Vec<(ZoneTrait, Span)>,
    },
    Tag {
        name: Name,
        /// Each with its label.
        values: Vec<(Name, Option<Name>)>,
    },
    Teams(Vec<Vec<Name>>),
    Property(Box<Property>),
    Option {
        name: Name,
        ty: TypeName,
        default: Expr,
    },
    Relation {
        name: Name,
        parameters: Vec<Parameter>,
    },
    Function {
        redefines: bool,
        name: Name,
        parameters: Vec<Parameter>,
        result: TypeName,
    },
    Operation(Box<Operation>),
    State(Name),
    /// Each with the condition on which it gives way to the next.
    Phases(Vec<(Name, Option<Expr>)>),
    Winners(Expr),
    Plays(Vec<Name>),
    Passes(Vec<Name>),
    Section {
        heading: Name,
        after: Option<Name>,
    },
    Pause(Name),
    Layout(Box<Layout>),
    Categories(Vec<Name>),
    Transition {
        from: Name,
        to: Name,
        when: Option<Expr>,
    },
    Group {
        name: Name,
        states: Vec<Name>,
    },
    LowestWins(Name),
    /// `cards that move are new objects.`
    NewObjects,
    /// `cards do what they say.`
    CardsSay,
    Vocabulary(Box<Vocabulary>),
    /// `import decks from "…", "…".`
    Decks(Vec<Name>),
    Field(Field),

    // Rules
    Rules(Vec<Rule>),
    When(Expr),
    During(Vec<Name>),
    Named(Name),
    Anywhere,
    Trigger {
        timing: Timing,
        pattern: Expr,
        /// Whether it is a replacement that goes before the others.
        is_first: bool,
        /// Whether it says `one or more`.
        is_grouped: bool,
        step: Option<Expr>,
        when: Option<Expr>,
    },
    Watch(Box<Watch>),
    Triggering(Box<Triggering>),
    Panel {
        title: Name,
        /// Whether it is shown with the table, and not only when asked for.
        is_shown: bool,
    },
    Clause {
        head: Expr,
        body: Expr,
    },
    /// An operation called by name, or a fact.
    Bare(Expr),

    // Effects
    If(Expr),
    Else(Option<Expr>),
    While(Expr),
    Repeat(Expr),
    For {
        name: Name,
        list: Expr,
        at_once: bool,
        in_secret: bool,
    },
    LeaveLoop,
    Offer {
        player: Expr,
        prompt: Option<Name>,
    },
    AddRule {
        name: Option<Name>,
        until: Option<Until>,
        once: bool,
    },
    RemoveRule(Name),
    RemoveStep(Expr),
    RemoveThisRule,
    TransitionTo(Expr),
    Assign(Assignment),
    Let {
        name: Name,
        value: Expr,
    },
    Return(Expr),
    Stop,
    Pick(Box<Pick>),
    Find(Box<Selection>),
    Move {
        cards: Expr,
        from: Option<Expr>,
        to: Expr,
        depth: Option<Expr>,
        reason: Option<Name>,
        face_down: Option<Span>,
        /// The card in `until this leaves`.
        keeper: Option<Expr>,
    },
    Turn {
        cards: Expr,
        is_down: bool,
    },
    Create(Box<Create>),
    PointOut(Box<PointOut>),
    Tell {
        players: Expr,
        text: Name,
    },
    Shuffle {
        zone: Expr,
        part: Option<(Expr, Expr)>,
    },
    Deal {
        count: Expr,
        from: Expr,
        first: Option<Expr>,
    },
    /// `take`, or `reveals … from`.
    Take {
        revealer: Option<Expr>,
        count: Option<Expr>,
        name: Name,
        from: Expr,
    },
    Reveal {
        player: Expr,
        cards: Expr,
    },
    Look {
        player: Expr,
        cards: Expr,
    },
    Phrase(Vec<PhrasePart>),
    /// One of the language's sentences, unless the game has a `written` one that reads so. Loading settles which.
    Either(Vec<PhrasePart>, Box<SentenceKind>),
    /// `{ … }` with no header.
    Braces,
    /// Holds the sentences of an effect that was typed in play.
    Typed,

    // Timing
    /// `Effect "Label" when … because "…":`, on a card.
    CardOption {
        label: Option<Name>,
        saying: Option<Name>,
        when: Option<Expr>,
        because: Option<Name>,
    },
    Cost,
    Require {
        condition: Expr,
        because: Option<Name>,
    },
    OnTheStack,
    Resolve(Expr),
    Cancel(Expr),
    Again(Expr),
    Check {
        condition: Expr,
        /// What follows `once for each`.
        group: Option<Vec<Expr>>,
    },
    Gains(Expr),
    Layers(Vec<Name>),
    Continuous {
        each: Option<(Name, Expr)>,
        layer: Option<Name>,
    },
    InLayer(Name),
    Reads {
        card: Expr,
        new: Expr,
        old: Expr,
    },

    // Bots
    Bot(Name),
    Advice(Box<Advice>),
    Evaluation(Expr),

    // Scenarios
    Scenario(Name),
    GivenPlayers(i64),
    GivenSeed(i64),
    GivenOption {
        name: Name,
        value: Expr,
    },
    GivenShuffle {
        cards: Vec<Name>,
        size: Option<i64>,
    },
    GivenState(Name),
    GivenCards {
        cards: Vec<Name>,
        zone: Expr,
        face_down: Option<Span>,
    },
    GivenValue(Assignment),
    Do(Expr),
    Expect(Expr),
    ExpectMove {
        action: Expr,
        allowed: bool,
        by: Option<Name>,
    },
    ExpectTold {
        kind: Told,
        words: Option<Name>,
        is_there: bool,
    },
    ExpectWhy {
        subject: Expr,
        words: Name,
    },

    /// Its mistake is already reported. It keeps the names that it may have meant to introduce.
    Broken(Vec<String>),
}

#[derive(Clone, Debug)]
pub enum Import {
    File(Name),
    Standard(Name),
    Sheet(Name, Vec<SheetClause>),
}

/// What an import says of its sheet.
#[derive(Clone, Debug)]
pub enum SheetClause {
    Tab(Name),
    /// A header, and the column that it stands for.
    Column(Name, Name),
    Ignore(Vec<Name>),
}

#[derive(Clone, Debug)]
pub enum ZoneTrait {
    ForEach(Name),
    Inside(Name),
    VisibleTo(Name),
    Hidden,
    TopVisible,
    InPlay,
    InTheMiddle,
    DealtTo,
    OnePlace,
    InPiles,
    FromDeckList,
    FaceDownTo(Name),
    OfType(Name),
    Called(Name),
}

/// What a scenario looks for in the log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Told {
    Message,
    Warning,
    Line,
}

#[derive(Clone, Debug)]
pub enum PropertyTrait {
    VisibleTo(Name),
    Hidden,
    /// When its card changes zone, or on entering this state.
    Resets(Option<Name>),
    /// With its label.
    Shown(Option<Name>),
    Rounded(i64),
    Called(Name),
    Silent,
}

/// What ends an added rule.
#[derive(Clone, Debug)]
pub enum Until {
    State(Name),
    TurnOf(Expr),
    Leaves(Expr),
    /// `for as long as CONDITION`
    Fails(Expr),
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub name: Name,
    pub list: bool,
    /// Whether the list's elements are lists.
    pub is_nested: bool,
    pub range: Option<Box<(Expr, Option<Expr>)>>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub ty: TypeName,
    /// What a player makes a set out of.
    pub among: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub redefines: bool,
    pub holder: Name,
    pub name: Name,
    pub ty: TypeName,
    pub default: Option<Expr>,
    pub formula: Option<Expr>,
    pub traits: Vec<(PropertyTrait, Span)>,
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub redefines: bool,
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub affects: Option<Expr>,
    pub shortcut: Option<Expr>,
    pub written: Vec<Name>,
    pub logged: Option<Name>,
    pub is_silent: bool,
}

/// `Key: value, value`, or a header such as `Card (2):`.
#[derive(Clone, Debug)]
pub struct Field {
    pub key: Name,
    pub copies: Option<i64>,
    /// The tags in `Card for each Rank, Suit:`.
    pub each: Vec<Name>,
    pub values: Vec<Expr>,
    /// Whether it is `Key: is …`.
    pub is_formula: bool,
    /// Whether it is `Event: one or more …`.
    pub is_grouped: bool,
    /// The state in `Event: BeforeEnd STATE`.
    pub state: Option<Name>,
    /// An event's `when`, or the `where` of a `for each`.
    pub when: Option<Expr>,
}

impl Field {
    pub fn new(key: Name, values: Vec<Expr>, when: Option<Expr>) -> Field {
        Field { key, copies: None, each: Vec::new(), values, is_formula: false, is_grouped: false, state: None, when }
    }
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub pattern: Expr,
    pub verdict: Verdict,
    pub because: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Allowed,
    NotAllowed { if_able: bool },
    Necessary { if_able: bool },
    Exempt(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Instead,
    Before,
    After,
}

/// Whether a player chose an operation or an effect ran it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Choice,
    Effect,
}

/// `define layout Row as a row, with gaps for Place, sorted by Cost`.
#[derive(Clone, Debug)]
pub struct Layout {
    pub zone: Name,
    pub shape: Option<Name>,
    /// `gaps` or `places`, and the name of the number that counts them.
    pub numbering: Option<(Name, Name)>,
    pub sorted_by: Vec<Name>,
}
