//! What the names of a rule or an effect are called in a rulebook.

use std::cell::RefCell;
use std::collections::BTreeSet;

use cardlaw_lang::english::{possessive, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use rustc_hash::FxHashMap;

use super::document::Line;
use super::prose::Prose;
use super::simplify::{Simplifier, replace};
use super::usage::{Usage, is_phase, states_in};
use crate::vm::Game;
use crate::watch::phrasing::Phraser;

/// Something that the text names, and so has to define.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    Property(PropertyId),
    Function(FunctionId),
    Relation(RelationId),
    Operation(OperationId),
    Zone(ZoneKindId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holding {
    Card(CardId),
    Addition(AdditionId),
}

/// What all the chapters go by.
pub struct Book<'g> {
    pub game: &'g Game,
    pub usage: Usage,
    pub simplifier: Simplifier<'g>,
    /// The rules that can match, in the order in which they run, each with what it is about.
    pub rules: Vec<(&'g Rule, Expr)>,
    /// The places among those of the rules of each card and each `add rule`.
    by_home: FxHashMap<Holding, Vec<usize>>,
    /// The operations that players choose among.
    pub moves: Vec<OperationId>,
    pub mentions: RefCell<BTreeSet<Mention>>,
    pub prose: Prose<'g>,
}

impl<'g> Book<'g> {
    pub fn new(game: &'g Game) -> Self {
        let (usage, schema) = (Usage::of(&game.program), game.schema());
        let simplifier = usage.simplifier(&game.program);
        let own = game.code().rules.values().filter(|rule| schema.opened_by(rule.operation).is_none());
        let own = own.filter(|rule| !matches!(rule.kind, RuleKind::Panel(..)));
        let mut rules: Vec<_> = own.filter_map(|rule| Some((rule, usage.about(&simplifier, rule)?))).collect();
        rules.sort_by_key(|(rule, _)| rule.timing().map(|timing| (timing as u8, rule.step, rule.precedence)));
        let offered = game.offered.iter().filter(|id| usage.operations[id.index()]);
        let moves: Vec<OperationId> = offered.map(|&id| schema.opened_by(id).unwrap_or(id)).collect();
        let may_be_chosen = |id: OperationId| {
            id.belongs_to_effects() || moves.iter().any(|&own| game.code().chain(own).any(|link| link == id))
        };
        rules.retain(|(rule, _)| rule.cause != Some(Cause::Choice) || may_be_chosen(rule.operation));
        let mut by_home = FxHashMap::<Holding, Vec<usize>>::default();
        for (at, (rule, _)) in rules.iter().enumerate() {
            match rule.home {
                Home::Card(card, _) => by_home.entry(Holding::Card(card)).or_default().push(at),
                Home::Added(addition) => by_home.entry(Holding::Addition(addition)).or_default().push(at),
                Home::Game | Home::BuiltIn(_) => {}
            }
        }
        Book { game, usage, simplifier, rules, by_home, moves, mentions: RefCell::default(), prose: Prose::new(game) }
    }

    pub fn schema(&self) -> &'g Schema {
        self.game.schema()
    }

    pub fn code(&self) -> &'g Code {
        self.game.code()
    }

    pub fn rules_of(&self, holding: Holding) -> impl Iterator<Item = &(&'g Rule, Expr)> {
        self.by_home.get(&holding).into_iter().flatten().map(|&at| &self.rules[at])
    }

    /// Whether a rule of the game itself tests for a value.
    pub fn goes_by(&self, value: &Expr) -> bool {
        let mut rules = self.rules.iter().filter(|(rule, _)| rule.home == Home::Game);
        rules.any(|(rule, about)| [about].into_iter().chain(&rule.demand).any(|test| test.parts().contains(&value)))
    }

    pub fn mention(&self, mention: Mention) {
        self.mentions.borrow_mut().insert(mention);
    }

    /// Lines under a name, with what the designer wrote about it.
    pub fn entry(&self, name: &str, mut lines: Vec<Line>) -> Line {
        let line = match &lines[..] {
            [only] if only.name.is_none() => lines.remove(0),
            _ => Line { steps: lines, ..Line::default() },
        };
        Line { name: Some(name.to_owned()), prose: self.prose.take(name), ..line }
    }

    /// The same, for something that has another name in the game's files.
    pub fn definition(&self, name: &str, in_source: &str, lines: Vec<Line>) -> Line {
        let mut line = self.entry(name, lines);
        line.prose.extend(self.prose.take(in_source));
        line
    }

    /// Lines that each come from a rule, with those of one name together under it.
    pub fn by_name(&self, lines: Vec<(Option<RuleNameId>, Vec<Line>)>) -> Vec<Line> {
        let lines: Vec<_> = lines.into_iter().filter(|(_, lines)| !lines.is_empty()).collect();
        let together = |alike: &[(Option<RuleNameId>, Vec<Line>)]| {
            let lines = alike.iter().flat_map(|(_, lines)| lines.clone()).collect();
            match alike[0].0 {
                Some(name) => vec![self.entry(self.schema().rule_names.name(name), lines)],
                None => lines,
            }
        };
        lines.chunk_by(|one, other| one.0 == other.0).flat_map(together).collect()
    }

    /// What a property is called, which is never what another of the same holder is.
    pub fn term(&self, id: PropertyId) -> String {
        self.mention(Mention::Property(id));
        let (properties, property) = (&self.schema().properties, &self.schema().properties[id]);
        let is_namesake = |(other, own): (PropertyId, &Property)| {
            other != id && own.holder == property.holder && own.term().eq_ignore_ascii_case(&property.term())
        };
        let is_private = property.name.starts_with('_');
        match (is_private || property.called.is_some()) && properties.iter().any(is_namesake) {
            true if is_private => format!("noted {}", property.term()),
            true => spaced(&property.name),
            false => property.term(),
        }
    }

    pub fn zone(&self, kind: ZoneKindId) -> String {
        self.mention(Mention::Zone(kind));
        if kind == ZoneKindId::INPUT { "pack".to_owned() } else { self.game.kind_term(kind) }
    }

    /// "card", "player".
    pub fn noun(&self, sort: Sort) -> String {
        match sort {
            Sort::List(_) => "set".to_owned(),
            Sort::Tag(None) | Sort::Text | Sort::ZoneName | Sort::Any => "value".to_owned(),
            Sort::Decimal => "number".to_owned(),
            _ => self.scope().phraser().noun_for(sort),
        }
    }

    pub fn active_player(&self) -> &'static str {
        if self.schema().most_players == 1 { YOU } else { "the active player" }
    }

    /// "the trick play phase".
    pub fn phase(&self, state: StateId) -> String {
        self.game.term(state.into(), Sort::State, None)
    }

    pub fn scope(&self) -> Scope<'_> {
        let names = [(Register::THIS, "this card"), (Register::OWNER, YOU), (Register::ACTOR, self.active_player())];
        let names = names.map(|(register, name)| (Variable::Register(register), name.to_owned())).to_vec();
        Scope { book: self, names, values: Vec::new(), they: None, phases: None, depth: 0 }
    }
}

pub const YOU: &str = "you";

#[derive(Clone)]
pub struct Scope<'b> {
    pub book: &'b Book<'b>,
    /// A later name hides an earlier one.
    names: Vec<(Variable, String)>,
    /// The names that are told by their values.
    values: Vec<(Variable, Expr)>,
    /// The player that "their" means.
    pub they: Option<Expr>,
    /// The game is in one of these, if that is known.
    pub phases: Option<Vec<StateId>>,
    /// How many operations' bodies it lies inside.
    pub depth: usize,
}

/// "your hand", "the leader's hand", "the hand of the player after you".
pub fn belonging(owner: &str, thing: &str) -> String {
    if owner.split(' ').count() > 3 || owner.contains("'s") && owner.split(' ').count() > 2 || owner.contains('(') {
        format!("the {thing} of {owner}")
    } else {
        format!("{} {thing}", possessive(owner))
    }
}

/// A name in the language as running text has it.
pub fn words(name: &str) -> String {
    spaced(name).to_lowercase()
}

impl<'b> Scope<'b> {
    pub fn name(&mut self, variable: Variable, name: impl Into<String>) {
        self.names.push((variable, name.into()));
    }

    pub fn name_register(&mut self, register: Register, name: impl Into<String>) {
        self.name(Variable::Register(register), name);
    }

    pub fn stand_in(&mut self, variable: Variable, value: Expr) {
        self.values.push((variable, self.simplify(&value)));
    }

    /// The same registers, for a rule or a body that has names of its own.
    pub fn without_locals(&self) -> Scope<'b> {
        let names = self.names.iter().filter(|(variable, _)| matches!(variable, Variable::Register(_)));
        Scope { names: names.cloned().collect(), values: Vec::new(), they: None, phases: None, ..*self }
    }

    pub fn name_of(&self, variable: Variable) -> Option<&str> {
        self.names.iter().rfind(|(own, _)| *own == variable).map(|(_, name)| &**name)
    }

    pub fn simplify(&self, value: &Expr) -> Expr {
        let mut value = value.clone();
        replace(&mut value, &|part| {
            let ExprKind::Variable(variable) = part.kind else { return None };
            self.values.iter().rfind(|(own, _)| *own == variable).map(|(_, value)| value.clone())
        });
        let mut value = self.book.simplifier.simplify(&value);
        let Some(phases) = &self.phases else { return value };
        replace(&mut value, &|part| {
            let wanted = states_in(part, is_phase).filter(|_| part.conjuncts().len() == 1)?;
            let passing = phases.iter().filter(|own| wanted.contains(own)).count();
            (passing == 0 || passing == phases.len()).then(|| Expr::constant(passing > 0, Type::BOOLEAN, part.span))
        });
        self.book.simplifier.simplify(&value)
    }

    /// "that card", or other words if something else is called that already.
    pub fn pointer(&self, variable: Variable, noun: &str) -> String {
        let is_free =
            |name: &String| !self.names.iter().any(|(own, _)| *own != variable && self.name_of(*own) == Some(name));
        let others = (2..).map(|number| format!("{noun} {number}"));
        [format!("that {noun}"), format!("the other {noun}")]
            .into_iter()
            .chain(others)
            .find(is_free)
            .unwrap_or_default()
    }

    pub fn forget(&mut self, variable: Variable) {
        self.names.retain(|(own, _)| *own != variable);
    }

    /// For the rest of a sentence whose subject is this player.
    pub fn about(&self, player: &Expr) -> Scope<'b> {
        let they = Some(self.simplify(player)).filter(|player| player.ty == Type::PLAYER && self.say(player) != YOU);
        Scope { they, ..self.clone() }
    }

    /// Something that a value has.
    pub fn of(&self, phraser: Phraser, owner: &Expr, thing: &str) -> String {
        match owner.kind {
            _ if self.they.as_ref() == Some(owner) => format!("their {thing}"),
            ExprKind::If(_) => format!("the {thing} of ({})", phraser.phrase(owner)),
            _ => belonging(&phraser.phrase(owner), thing),
        }
    }

    pub fn phraser(&self) -> Phraser<'_> {
        Phraser::general(self.book.game, self)
    }

    pub fn say(&self, value: &Expr) -> String {
        self.phraser().phrase(&self.simplify(value))
    }

    pub fn claim(&self, test: &Expr) -> String {
        self.phraser().clause(&self.simplify(test), true)
    }

    /// The word that the designer wrote for a name, if the name is read where it is written.
    pub fn written(&self, value: &Expr) -> Option<String> {
        let name = self.book.game.program.sources.text(value.span);
        let is_name = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
        (is_name && name.chars().count() > 1).then(|| words(name))
    }

    /// A value in a text. One that changes in play is named in brackets, for the players to look up.
    pub fn blank(&self, value: &Expr) -> String {
        match self.simplify(value).as_constant() {
            Some(_) => self.say(value),
            None => format!("[{}]", self.say(value)),
        }
    }

    pub fn quote(&self, text: &Template) -> String {
        format!("“{}”", text.fill(|value| self.blank(value)))
    }

    /// A `because`, unless it quotes a value of the moment.
    pub fn reason(&self, text: Option<&Template>) -> String {
        let is_general = |text: &&Template| text.values().all(|value| self.simplify(value).as_constant().is_some());
        text.filter(is_general)
            .map(|text| format!(", because {}", text.fill(|value| self.say(value))))
            .unwrap_or_default()
    }
}
