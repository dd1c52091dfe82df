//! What has happened to a value, a card or a rule, and what led to a line of the log.
//!
//! The log says what each entry is part of. For the rest, the game is played again under an [`Inquiry`].

mod cards;
mod causes;
mod changes;
mod inquiry;
mod misses;
mod refusals;
mod rules;
mod runs;
mod waiting;

use std::sync::Arc;

use cardlaw_lang::english::sentence;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use inquiry::{Findings, Inquiry};

use super::telling::Teller;
use crate::position::{Position, Solver};
use crate::state::Entry;

/// One thing that happened, or that did not.
#[derive(Clone, Debug, Default)]
pub struct Happening {
    /// How many moves the reader had been told of by then. It is absent for what is so now.
    pub moves: Option<usize>,
    pub message: String,
    /// The rule and the card that it comes from, and where that is written.
    pub rule: Option<String>,
    pub card: Option<String>,
    pub span: Option<Span>,
    /// A value before and after.
    pub change: Option<[String; 2]>,
    /// Whether it says only that a rule has had nothing to do.
    is_idle: bool,
}

struct Historian<'a> {
    position: &'a Position,
    teller: Teller<'a>,
    seat: Option<Seat>,
    /// Where in the log the decisions lie that the reader was told of.
    decisions: Vec<usize>,
    found: Findings,
}

impl Position {
    /// The line of the log that reads so, whatever its case, by its number. Of several, it is the last.
    pub fn find_line(&self, words: &str, seat: Option<Seat>) -> Option<usize> {
        let bare = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let words = bare(words);
        self.log_since(0, seat.as_slice()).iter().rposition(|line| bare(line) == words).map(|at| at + 1)
    }

    /// The past of a topic, as far as `seat` may know it. `replay` plays this game again with the solver that it is given.
    pub fn history(&self, topic: &Topic, seat: Option<Seat>, replay: &dyn Fn(&mut Solver)) -> Vec<Happening> {
        let Some(teller) = self.teller(seat.as_slice()) else { return Vec::new() };
        let all = 0..teller.log.entries.len();
        let decisions =
            all.filter(|&at| matches!(teller.entry(at), Entry::Decision(_)) && teller.is_seen(at)).collect();
        let mut historian = Historian { position: self, teller, seat, decisions, found: Findings::default() };
        let (mut inquiry, mut lines) = (Inquiry::new(seat), Vec::new());
        match topic {
            Topic::Words(words) => {
                return self
                    .find_line(words, seat)
                    .map_or(Vec::new(), |line| self.history(&Topic::Line(line), seat, replay));
            }
            Topic::Line(number) => lines.extend(teller.lines(0, false).into_iter().nth(number.wrapping_sub(1))),
            Topic::Value(value) if is_fate(value) => lines = historian.fates(),
            Topic::Value(value) => inquiry.value = Some(self.pinned(value, seat)),
            Topic::Card(card) => {
                inquiry.rules = historian.rules_where(|rule| matches!(rule.home, Home::Card(own, _) if own == *card))
            }
            Topic::Rule(name) => inquiry.rules = historian.rules_where(|rule| historian.is_called(rule, *name)),
        }
        inquiry.moments = lines.iter().flat_map(|line| historian.lineage(line.entries[0])).collect();
        let (inquiry, mut solver) = (Arc::new(inquiry), Solver::default());
        solver.observer = Some(inquiry.clone());
        replay(&mut solver);
        historian.found = inquiry.take_findings();
        match (topic, &inquiry.value) {
            (_, Some(value)) => historian.changes(value),
            (Topic::Card(card), _) => historian.card_story(*card, &inquiry.rules),
            (Topic::Rule(name), _) => historian.rule_story(*name, &inquiry.rules),
            _ => lines.iter().flat_map(|line| historian.chain_of(line)).collect(),
        }
    }
}

fn is_fate(value: &Expr) -> bool {
    matches!(value.kind, ExprKind::Stored(PropertyId::HAS_WON | PropertyId::HAS_LOST, _))
}

impl Historian<'_> {
    /// "Move 3: …", for what happened at this entry.
    fn dated(&self, at: usize, words: &str) -> Happening {
        let moves = self.decisions.partition_point(|&decision| decision <= at);
        let when = if moves == 0 { "Set-up".to_owned() } else { format!("Move {moves}") };
        Happening { moves: Some(moves), message: format!("{when}: {}", sentence(words)), ..Happening::default() }
    }

    /// The same, with the card or the rule that it comes from.
    fn traced(&self, at: usize, words: &str) -> Happening {
        let (rule, card, span) = self.origin(at);
        Happening { rule, card, span, ..self.dated(at, words) }
    }

    fn rules_where(&self, test: impl Fn(&Rule) -> bool) -> Vec<RuleId> {
        let is_told = |rule: &Rule| {
            let is_opener = self.position.game.schema().opened_by(rule.operation).is_some();
            rule.built_in().is_none() && !is_opener && !matches!(rule.kind, RuleKind::Panel(..)) && test(rule)
        };
        self.position.game.code().rules.iter().filter(|(_, rule)| is_told(rule)).map(|(id, _)| id).collect()
    }

    fn is_called(&self, rule: &Rule, name: RuleNameId) -> bool {
        rule.names.contains(&name)
            || matches!(rule.home, Home::Added(addition) if self.position.game.code().additions[addition].name == Some(name))
    }
}

fn undated(words: &str) -> Happening {
    Happening { message: sentence(words), ..Happening::default() }
}
