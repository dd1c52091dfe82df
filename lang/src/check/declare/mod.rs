//! Reads every declaration of every file into the [`Schema`].

mod cards;
mod creatable;
mod decks;
mod kinds;
mod options;
mod properties;
mod signatures;
mod tags;
mod timing;
mod zones;

pub use cards::{CardBlock, Combination, OwnFormula};
use rustc_hash::FxHashSet;
pub use timing::UNNAMED_TRIGGER;

use super::Checker;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::english::Help;
use crate::ids::*;
use crate::imports::{Modules, Settlement, clash};
use crate::limits;
use crate::program::*;
use crate::request::Request;
use crate::source::{SourceMap, Span};
use crate::syntax::ast::{self, Name, Sentence, SentenceKind as Kind, TypeName};

/// The schema, and the parts of declarations that can only be checked once it is whole.
#[derive(Default)]
pub struct Declared<'m> {
    pub schema: Schema,
    pub excused: FxHashSet<String>,
    pub operations: Vec<(OperationId, &'m Sentence)>,
    /// In the order of their ids.
    pub functions: Vec<(FunctionId, &'m Sentence)>,
    pub formulas: Vec<(PropertyId, &'m ast::Expr)>,
    pub own_formulas: Vec<OwnFormula<'m>>,
    /// In the order of their places.
    pub cards: Vec<CardBlock<'m>>,
}

struct Declarer<'m, 'a> {
    /// The top-level sentences of all files, imports first.
    sentences: Vec<&'m Sentence>,
    modules: &'m Modules,
    has_stand_ins: bool,
    /// The cards whose copies the command line has counted.
    recounted: Vec<String>,
    sources: &'a mut SourceMap,
    problems: &'a mut Vec<Diagnostic>,
    out: Declared<'m>,
}

pub fn declare<'m>(
    modules: &'m Modules,
    request: &Request,
    sources: &mut SourceMap,
    problems: &mut Vec<Diagnostic>,
) -> Declared<'m> {
    let sentences = modules.modules.iter().flat_map(|module| &module.parsed.sentences).collect();
    let mut declarer = Declarer {
        sentences,
        modules,
        has_stand_ins: request.has_stand_ins,
        recounted: crate::card_settings::given(request, "Copies").collect(),
        sources,
        problems,
        out: Declared::default(),
    };
    for text in
        std::iter::once("").chain(modules.modules.iter().flat_map(|module| &module.parsed.texts).map(String::as_str))
    {
        declarer.out.schema.texts.intern(text, Span::default(), ());
    }
    declarer.out.schema.format = request.format;
    declarer.game(modules.root);
    declarer.teams();
    declarer.built_in_operations();
    declarer.timing();
    declarer.tag_sets();
    declarer.zones();
    declarer.deck_operations();
    declarer.states();
    declarer.kinds();
    declarer.introduced_names();
    declarer.functions();
    // An option may decide which cards there are, or name one.
    let settings = declarer.settings(request);
    declarer.options(&settings, false);
    let mut cards = declarer.cards();
    declarer.decks();
    crate::card_settings::refuse_idle(request, &declarer.out.schema, declarer.sources, declarer.problems);
    declarer.creatable_cards();
    declarer.options(&settings, true);
    declarer.refuse_unknown_options(&settings);
    let required = declarer.properties(&cards);
    declarer.card_values(&cards, &required);
    cards.sort_by_key(|card| card.block.span);
    declarer.out.cards = cards;
    declarer.operations();
    declarer.entry_names();
    declarer.out
}

impl<'m> Declarer<'m, '_> {
    /// For looking names up and working out constants, against what is declared so far.
    fn checker(&mut self) -> Checker<'_> {
        Checker::new(&self.out.schema, self.sources, &self.out.excused, self.problems)
    }

    /// Those inside blocks too.
    fn every_sentence(&self) -> Vec<&'m Sentence> {
        let mut all = Vec::new();
        self.sentences.iter().for_each(|sentence| sentence.walk(&mut |inner| all.push(inner)));
        all
    }

    fn error(&mut self, code: ErrorCode, span: Span, message: impl Into<String>, help: impl Into<Help>) {
        self.checker().error(code, span, message, help);
    }

    /// Reports a second definition of a name whose first, if there is one, is at `earlier`.
    fn is_new(&mut self, name: &Name, what: &str, earlier: Option<Span>) -> bool {
        self.is_free(name, what, earlier, Settlement::Rename)
    }

    /// The same, with the advice to give if the first is in another file.
    fn is_free(&mut self, name: &Name, what: &str, earlier: Option<Span>, settlement: Settlement) -> bool {
        let Some(earlier) = earlier else { return true };
        if earlier.placed().is_some_and(|earlier| earlier.file != name.span.file) {
            let what = match settlement {
                Settlement::OneGame => "a game".to_owned(),
                Settlement::Join => format!("the {}", name.text),
                _ => format!("the {what} `{}`", name.text),
            };
            self.problems.push(clash(&what, earlier, name.span, settlement, self.sources));
            return false;
        }
        let help = match earlier.placed() {
            Some(earlier) if earlier == name.span => {
                "put each tag of the `for each` in the name, as in `\"{Rank.Label}{Suit.Label}\"`".to_owned()
            }
            Some(earlier) => format!("the other is at {}; remove or rename one", self.sources.place(earlier)),
            None => "it is built in; choose another name".to_owned(),
        };
        self.error(ErrorCode::DefinedTwice, name.span, format!("the {what} `{}` is defined twice", name.text), help);
        false
    }

    /// Adds an entry to one of the schema's tables, unless its name is taken.
    fn define<I: Id, T>(
        &mut self,
        table: fn(&mut Schema) -> &mut Table<I, T>,
        name: &Name,
        (what, settlement): (&str, Settlement),
        entry: T,
    ) -> Option<I> {
        let known = table(&mut self.out.schema);
        let earlier = known.find(&name.text).map(|id| known.span(id));
        self.is_free(name, what, earlier, settlement)
            .then(|| table(&mut self.out.schema).intern(&name.text, name.span, entry))
    }

    fn game(&mut self, root: FileId) {
        let name = self.sources.file(root).name.clone();
        let schema = &mut self.out.schema;
        (schema.title, schema.fewest_players, schema.most_players) = (name, 2, 2);
        for sentence in self.sentences.clone() {
            match &sentence.kind {
                Kind::Game { title, fewest, most } => {
                    if !self.is_free(title, "game", self.out.schema.declared_at.placed(), Settlement::OneGame) {
                        continue;
                    }
                    let [low, high] = [fewest, most].map(|count| (*count as usize).clamp(1, limits::PLAYERS));
                    if low > high || (low as i64, high as i64) != (*fewest, *most) {
                        let help =
                            format!("a game has 1 to {} players, and the smaller number comes first", limits::PLAYERS);
                        self.error(ErrorCode::InvalidValue, sentence.span, "no game can have this many players", help);
                    }
                    let schema = &mut self.out.schema;
                    (schema.title, schema.declared_at) = (title.text.clone(), sentence.span);
                    (schema.fewest_players, schema.most_players) = (low.min(high), low.max(high));
                }
                Kind::LowestWins(name) if name.text == "Score" => self.out.schema.lowest_wins = true,
                Kind::LowestWins(name) => self.error(
                    ErrorCode::Unsupported,
                    name.span,
                    "only `Score` decides the winner",
                    "write `lowest Score wins.`",
                ),
                Kind::Broken(names) => {
                    self.out.excused.extend(names.iter().cloned());
                    if self.sources.text(sentence.span).starts_with("define game") {
                        self.out.schema.most_players = limits::PLAYERS;
                    }
                }
                _ => {}
            }
        }
    }

    fn teams(&mut self) {
        let mut earlier = None;
        for sentence in self.sentences.clone() {
            let Kind::Teams(teams) = &sentence.kind else { continue };
            let whole = Name { text: "teams".to_owned(), span: sentence.span };
            self.is_free(&whole, "list", earlier.replace(sentence.span), Settlement::Join);
            let most = self.out.schema.most_players;
            let (mut of_seat, mut taken): (Vec<Seats>, _) =
                ((0..most).map(|seat| Seat::at(seat).into()).collect(), Seats::NONE);
            for team in teams {
                let mut members = Vec::new();
                for name in team {
                    match Seat::parse(&name.text).filter(|seat| seat.index() < most) {
                        Some(seat) if taken.has(seat) => self.error(
                            ErrorCode::DefinedTwice,
                            name.span,
                            format!("`{seat}` is named twice"),
                            "a seat is in one team",
                        ),
                        Some(seat) => {
                            taken = taken | seat.into();
                            members.push(seat);
                        }
                        None => self.error(
                            ErrorCode::UnknownName,
                            name.span,
                            format!("this game has no seat `{}`", name.text),
                            format!("its seats are `P1` to `P{most}`"),
                        ),
                    }
                }
                members.iter().for_each(|seat| of_seat[seat.index()] = members.iter().copied().collect());
            }
            self.out.schema.teams = of_seat;
        }
    }

    /// What `visible to` names.
    fn visibility(&mut self, name: &Name) -> Visibility {
        match &*name.text {
            "Players" => Visibility::Everyone,
            "Owner" => Visibility::Owner,
            "Team" => Visibility::Team,
            "Others" => Visibility::Others,
            other => {
                let help = "write `visible to Owner`, `visible to Team`, `visible to Others`, `visible to Players` or `hidden`";
                self.error(ErrorCode::InvalidValue, name.span, format!("nothing can be visible to `{other}`"), help);
                Visibility::Everyone
            }
        }
    }

    fn states(&mut self) {
        for name in ["Start", "End"] {
            self.out.schema.states.intern(name, Span::default(), ());
        }
        for sentence in self.sentences.clone() {
            if let Kind::State(name) = &sentence.kind {
                self.define(|schema| &mut schema.states, name, ("state", Settlement::Share), ());
            }
        }
        for sentence in self.sentences.clone() {
            let Kind::Phases(phases) = &sentence.kind else { continue };
            let is_group = |name: &Name| {
                self.sentences
                    .iter()
                    .any(|own| matches!(&own.kind, Kind::Group { name: own, .. } if own.text == name.text))
            };
            for (name, _) in phases.iter().filter(|(name, _)| !is_group(name)) {
                self.out.schema.states.intern(&name.text, name.span, ());
            }
        }
        for sentence in self.sentences.clone() {
            let Kind::Group { name, states } = &sentence.kind else { continue };
            let states = states.iter().flat_map(|state| self.checker().states(state)).collect();
            let as_state = self.out.schema.states.find(&name.text).map(|state| self.out.schema.states.span(state));
            if self.is_new(name, "state", as_state) {
                self.define(|schema| &mut schema.groups, name, ("group", Settlement::Share), states);
            }
        }
    }

    fn type_named(&mut self, ty: &TypeName) -> Type {
        if ty.is_nested {
            self.error(
                ErrorCode::WrongType,
                ty.name.span,
                "only a function takes or gives a list of lists",
                "keep the cards in one list, and take its `Groups(…)`",
            );
        }
        self.flat_type(ty)
    }

    fn flat_type(&mut self, ty: &TypeName) -> Type {
        let mut checker = self.checker();
        let schema = checker.schema;
        let sort = checker.sort_named(&ty.name.text).unwrap_or_else(|| {
            let built_in = ["Number", "Decimal", "Text", "Boolean", "Tag", "Player", "Item", "CardGroup", "State"];
            let sets = schema.tag_sets.ids().filter(|set| set.is_declared()).map(|set| schema.tag_sets.name(set));
            checker.unknown(&ty.name, "type", built_in.into_iter().chain(schema.kinds.names()).chain(sets), "");
            Sort::Broken
        });
        Type { sort, list: ty.list && sort != Sort::Broken }
    }
}
