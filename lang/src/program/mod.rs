//! A checked game: every name resolved to an id, every value typed, every effect compiled to steps.

mod describe;
mod display;
mod effect;
mod expr;
mod logic;
mod operators;
mod properties;
mod rule;
mod scenario;
mod schema;
mod seats;
mod sections;
mod strategy;
mod timing;
mod types;

pub use describe::{describe_range, quoted, sets_in};
pub use display::*;
pub use effect::*;
pub use expr::*;
pub use logic::*;
pub use properties::*;
pub use rule::*;
pub use scenario::*;
pub use schema::*;
pub use seats::*;
pub use sections::*;
pub use strategy::*;
pub use timing::*;
pub use types::*;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::english::on_one_line;
use crate::ids::*;
use crate::source::{SourceMap, Span};

/// A game with no errors in it.
#[derive(Debug)]
pub struct Program {
    pub sources: SourceMap,
    /// The file that was asked for.
    pub root: FileId,
    pub schema: Schema,
    pub code: Code,
    pub warnings: Vec<Diagnostic>,
    /// Those of the warnings that say that a file or a sheet may have been misread.
    pub reading_warnings: Vec<Diagnostic>,
}

/// What a game's sentences say about the things in its [`Schema`].
#[derive(Debug, Default)]
pub struct Code {
    /// The built-in rules, then the imports', then the file's own: the order of preferences.
    pub rules: List<RuleId, Rule>,
    pub additions: List<AdditionId, Addition>,
    pub bodies: List<BodyId, Body>,
    /// What each operation does.
    pub acts: List<OperationId, Act>,
    /// The operation of the standard bundle that keeps the turn order, whose body also passes on a loser's turn.
    pub turn_finisher: Option<OperationId>,
    /// The formula of each computed property, with its holder in register 0.
    pub formulas: List<PropertyId, Option<Expr>>,
    pub functions: List<FunctionId, Function>,
    /// By operation and position, the ranges of parameters that are worked out in play, with the player in register 0.
    pub ranges: FxHashMap<(OperationId, usize), Expr>,
    /// Who wins a game that ends with no winner, if it is not the best score.
    pub winners: Option<Expr>,
    /// The operations that count as playing a card.
    pub plays: Vec<OperationId>,
    /// Whether `define plays` says which those are.
    pub plays_are_named: bool,
    pub display: Display,
    pub strategies: Vec<Strategy>,
    /// How good a position is for the player in register 0, as a `Decimal`.
    pub evaluation: Option<Expr>,
    /// The operations that take a set. Players are offered their openers.
    pub set_takers: Vec<OperationId>,
    /// Whether anything assigns to each property. The others stay out of the state.
    pub assigned: List<PropertyId, bool>,
    pub counters: List<CounterId, Counter>,
    /// The player or card that each operation `affects`, with its arguments in the first registers.
    pub affects: List<OperationId, Option<Expr>>,
    /// The `written` sentences that have a subject and every argument, in whose order a move may be typed.
    pub sayings: Vec<(OperationId, Vec<Slot>)>,
    pub tellings: List<OperationId, Telling>,
    /// The `because` of each assignment that has one, by the assignment's place.
    pub reasons: FxHashMap<Span, Template>,
    pub options: List<CardId, Vec<CardOption>>,
    pub words: List<CardId, CardWords>,
    /// The effects that the request held, in its order.
    pub typed: Vec<BodyId>,
    pub continuous: List<ContinuousId, Continuous>,
    /// The blocks of the `gains` sentences, in the order in which their texts follow the cards'.
    pub gifts: Vec<Span>,
    pub checks: List<CheckId, Check>,
    /// Whether a layer can change each property.
    pub layered: List<PropertyId, bool>,
    /// The other things that one can change.
    pub altered: Vec<Aspect>,
    /// The properties that a copy takes on: those that cards print, and that no effect assigns.
    pub copied: Vec<PropertyId>,
    /// What is read through `Former`, of the card in register 0. Only these are noted when a card moves.
    pub formers: Vec<Expr>,
    pub transitions: Vec<Transition>,
    pub logic: Logic,
    pub scenarios: Vec<Scenario>,
    /// The `query` that the game was loaded to answer.
    pub question: Option<Question>,
}

#[derive(Debug)]
pub struct Function {
    /// Its arguments are in the first registers.
    pub body: Expr,
    pub is_recursive: bool,
}

/// One `define transition`.
#[derive(Debug)]
pub struct Transition {
    pub from: StateId,
    pub to: StateId,
    /// When it is taken with nobody asking.
    pub when: Option<Expr>,
    pub span: Span,
}

impl Program {
    /// Whether a place is in the designer's files, and not in a standard bundle.
    pub fn is_own(&self, span: Span) -> bool {
        !self.sources.is_standard(span.file) || span.file == self.root
    }

    /// A card's text with the line breaks of its cell. As a value it has none, but a reader needs them.
    pub fn in_lines(&self, card: CardId, text: String) -> String {
        let mut cells = self.sources.row(self.schema.cards.span(card)).iter();
        let Some(cell) = cells.find(|cell| cell.text.contains('\n') && on_one_line(&cell.text) == text) else {
            return text;
        };
        cell.text.lines().map(on_one_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

impl Code {
    /// The effect of a trigger or a check.
    #[inline(always)]
    pub fn body_of_rule(&self, rule: RuleId) -> Option<BodyId> {
        match self.rules[rule].kind {
            RuleKind::Trigger(_, body) => Some(body),
            RuleKind::Check(check) => Some(self.checks[check].body),
            _ => None,
        }
    }

    /// Every step of every effect.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.bodies.values().flat_map(|body| &body.steps).map(|(step, _)| step)
    }

    /// These values and all their parts, and those of the formulas and functions that they lead to.
    pub fn reached<'e>(&'e self, mut waiting: Vec<&'e Expr>) -> Vec<&'e Expr> {
        let (mut parts, mut formulas, mut functions) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        while let Some(value) = waiting.pop() {
            for part in value.parts() {
                match part.kind {
                    ExprKind::Computed(id, _) if formulas.insert(id) => waiting.extend(&self.formulas[id]),
                    ExprKind::Call(id, _) if functions.insert(id) => waiting.push(&self.functions[id].body),
                    _ => {}
                }
                parts.push(part);
            }
        }
        parts
    }

    /// Every value that play works out, but for those of rules, steps, formulas and functions.
    pub fn other_values(&self) -> impl Iterator<Item = &Expr> {
        let shortcuts = self.acts.values().flat_map(|act| match act {
            Act::Shortcut { arguments, .. } => &arguments[..],
            _ => &[],
        });
        let facts = self.logic.clauses.values().filter(|clause| clause.predicate != Predicate::Answer);
        shortcuts
            .chain(facts.map(|clause| &clause.body))
            .chain(self.counters.values().flat_map(|counter| [&counter.matches].into_iter().chain(&counter.keeps)))
            .chain(self.additions.values().flat_map(|addition| addition.until_turn.iter().chain(&addition.as_long_as)))
            .chain(self.affects.values().flatten())
            .chain(self.continuous.values().flat_map(|effect| &effect.subjects))
            .chain(self.checks.values().flat_map(|check| check.domains.iter().chain(&check.keys)))
            .chain(&self.formers)
            .chain(self.ranges.values())
            .chain(&self.winners)
            .chain(self.transitions.iter().flat_map(|transition| &transition.when))
    }

    #[inline]
    pub fn alters(&self, aspect: Aspect) -> bool {
        match aspect {
            Aspect::Property(property) => self.layered[property],
            _ => self.altered.contains(&aspect),
        }
    }

    /// Whether any effect changes a `Score`.
    pub fn keeps_score(&self) -> bool {
        self.steps()
            .any(|step| matches!(step, Step::Assign(Assignment { target: Target::Property(PropertyId::SCORE, _), .. })))
    }

    /// `operation`, what it is a shortcut for, what that is a shortcut for, and so on.
    pub fn chain(&self, operation: OperationId) -> impl Iterator<Item = OperationId> + '_ {
        std::iter::successors(Some(operation), |&outer| match &self.acts[outer] {
            Act::Shortcut { operation, .. } => Some(*operation),
            _ => None,
        })
    }

    /// The arguments of the `Move` that an operation stands for, given any of its own, or else what it comes down to.
    pub fn as_move<'e>(
        &'e self,
        mut operation: OperationId,
        mut arguments: Vec<&'e Expr>,
    ) -> Result<Vec<&'e Expr>, OperationId> {
        while let Act::Shortcut { operation: inner, arguments: own } = &self.acts[operation] {
            let given = |value| Expr::as_register(value).and_then(|at| arguments.get(at.index()).copied());
            (operation, arguments) = (*inner, own.iter().map(|value| given(value).unwrap_or(value)).collect());
        }
        if operation == OperationId::MOVE { Ok(arguments) } else { Err(operation) }
    }

    /// The step by which an operation's body may bring one of its arguments into play.
    pub fn arrival(&self, schema: &Schema, operation: OperationId) -> Option<&Call> {
        let Act::Body(body) = self.acts[operation] else { return None };
        let is_given = |value: &Expr| {
            !value.reads_locals() && value.registers() & !Register::ACTOR.bit() < Register::LISTENER.bit()
        };
        let brings_in = |call: &&Call| {
            self.as_move(call.operation, call.arguments.iter().collect()).is_ok_and(|moved| {
                let kind = match moved[parameter::DESTINATION].kind {
                    ExprKind::Constant(zone) => zone.zone().map(|zone| schema.zones[zone].kind),
                    ExprKind::Unary(Unary::Zone(kind), _) => Some(kind),
                    _ => None,
                };
                moved[parameter::CARD].as_register().is_some()
                    && kind.is_none_or(|kind| schema.zone_kinds[kind].in_play)
            })
        };
        let steps = self.bodies[body].steps.iter().take_while(|(step, _)| !matches!(step, Step::Push { .. }));
        let calls = steps.filter_map(|(step, _)| if let Step::Perform(call) = step { Some(call) } else { None });
        calls
            .filter(|call| matches!(call.repetition, Repetition::Once))
            .find(|call| brings_in(call) && call.arguments.iter().all(is_given))
    }

    pub fn has_shortcuts(&self, operation: OperationId) -> bool {
        self.acts.values().any(|act| matches!(act, Act::Shortcut { operation: inner, .. } if *inner == operation))
    }

    /// The operations that players can be offered between effects: those with a permission and no shortcuts.
    pub fn offered(&self) -> Vec<OperationId> {
        let mut permitted = vec![false; self.acts.len()];
        for rule in self.rules.values().filter(|rule| rule.kind == RuleKind::Permission && rule.built_in().is_none()) {
            permitted[rule.operation.index()] = true;
        }
        let is_permitted = |operation: OperationId| self.chain(operation).any(|link| permitted[link.index()]);
        let is_free = |operation: OperationId| {
            !self.has_shortcuts(operation) && !operation.belongs_to_effects() && !self.set_takers.contains(&operation)
        };
        self.acts.ids().filter(|&operation| is_permitted(operation) && is_free(operation)).collect()
    }
}
