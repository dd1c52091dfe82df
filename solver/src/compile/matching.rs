//! Finds which rules and triggers match an action. What follows from a rule's match is for the crepe program to say.

use cardlaw_lang::ids::*;
use cardlaw_lang::limits::PARAMETERS;
use cardlaw_lang::program::parameter::{CARD, DEPTH, DESTINATION};
use cardlaw_lang::program::*;

use super::builder::Compiler;
use super::masks::{ALL_ARGUMENTS, Arguments, Sieve, each_as};
use super::{Consultation, Label, Link, Op, Slot, Spread};
use crate::tables::Role;

/// In a routine that tests a spread of candidates, those that it is to test.
pub const LIVE: Slot = Slot::at(PARAMETERS);
/// In a routine that matches triggers, the zone that the whole chain takes a card from.
pub const SOURCE: Slot = Slot::at(PARAMETERS);

pub const MOVE_FAULTS: [BuiltIn; 3] = [BuiltIn::NotInSource, BuiltIn::SameZone, BuiltIn::ParentZone];

/// Which rules an action is held to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    pub role: Role,
    pub cause: Cause,
    pub wanted: Wanted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    All,
    /// All but the preferences, which have no say in an effect's step.
    Binding,
    Exemptions,
    BuiltIn,
}

/// How many of the live candidates some rule matches, as far as can be told beforehand.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    None,
    Some,
    All,
}

impl Query {
    pub const COUNT: usize = 16;

    pub fn all(role: Role, cause: Cause) -> Query {
        Query { role, cause, wanted: Wanted::All }
    }

    /// Its place among the [`Query::COUNT`] that are put about one operation.
    pub(super) fn index(self) -> usize {
        let kind = match self.role {
            Role::Limit => self.wanted as usize,
            Role::Permit => 4,
            Role::Instead => 5,
            Role::Before => 6,
            _ => 7,
        };
        2 * kind + usize::from(self.cause == Cause::Choice)
    }

    #[inline]
    pub fn takes_in(self, rule: &Rule) -> bool {
        let is_wanted = match self.wanted {
            Wanted::All => true,
            Wanted::Binding => rule.kind != RuleKind::Preference,
            Wanted::Exemptions => matches!(rule.kind, RuleKind::Exemption(_)),
            Wanted::BuiltIn => rule.built_in().is_some(),
        };
        is_wanted && rule.cause.is_none_or(|cause| cause == self.cause)
    }
}

/// The candidates that rules are matched against.
#[derive(Clone, Copy)]
pub struct Subjects<'s> {
    /// The arguments that differ from lane to lane are left empty.
    pub link: Link,
    pub level: usize,
    pub live: Slot,
    pub sieve: Option<&'s Sieve<'s>>,
    pub source: Slot,
    /// Whether a trigger that matches is queued there and then.
    pub are_queued: bool,
}

impl Compiler<'_> {
    pub(super) fn one(&mut self, link: Link, level: usize) -> Subjects<'static> {
        Subjects { link, level, live: self.lanes(1), sieve: None, source: self.empty, are_queued: false }
    }

    pub(super) fn match_rules(&mut self, query: Query, subjects: Subjects) -> Coverage {
        let (game, Subjects { link, level, live, sieve, .. }) = (self.game, subjects);
        let (bucket, mut coverage) = (game.rules.bucket(link.operation, query.role), Coverage::None);
        if (link.operation, query.role) == (OperationId::MOVE, Role::Limit) && query.wanted != Wanted::Exemptions {
            coverage = self.match_move_faults(subjects);
        }
        for &id in bucket.game.iter().filter(|&&id| query.takes_in(&game.code().rules[id])) {
            let (rule, passed_over) = (&game.code().rules[id], self.label());
            self.sentence(rule.span, |this| {
                // A rule with a step is tested later, when its turn comes.
                let tests = if rule.step.is_some() { Vec::new() } else { tests_of(rule) };
                if game.rules.is_removable[id] {
                    this.emit(Op::IfRemoved { rule: id, to: passed_over });
                }
                let lanes = this.with_only(&link.arguments, |this| this.sift_all(&tests, live, sieve, passed_over));
                if this.is_reachable() {
                    let is_certain = lanes == live && !this.is_jumped_to(passed_over);
                    coverage = coverage.max(if is_certain { Coverage::All } else { Coverage::Some });
                    this.matched_lanes |= this.open_lanes(lanes);
                }
                this.emit(match subjects.are_queued {
                    true => Op::Enqueue { rule: id, link: link.into() },
                    false => Op::Match { level: level as u16, rule: id, lanes },
                });
            });
            self.place(passed_over);
        }
        if bucket.varying.iter().any(|&id| query.takes_in(&game.code().rules[id])) {
            let rules = self.consultation(query, subjects).into();
            self.emit(Op::Consult { rules });
            self.matched_lanes |= self.open_lanes(live);
            coverage = coverage.max(Coverage::Some);
        }
        coverage
    }

    pub(super) fn consultation(&mut self, query: Query, subjects: Subjects) -> Consultation {
        let Subjects { link, level, live, sieve, source, .. } = subjects;
        let spread = sieve.map(|sieve| Spread {
            template: Link { operation: sieve.shape.operations[0], arguments: sieve.template },
            by_id: sieve.by_id,
            has_card: sieve.lane.is_some(),
            unsteady: sieve.shape.following(level, ALL_ARGUMENTS & !(1 << parameter::ORIGINATOR | 1 << sieve.position)),
        });
        let may_be_card = |slot: &Slot| self.known(*slot).is_none_or(|value| value.item().is_some());
        let cards = link.arguments[1..].iter().copied().filter(may_be_card).collect();
        Consultation { query, link, level, live, cards, source, spread }
    }

    /// The `live` candidates that a rule takes hold of. It takes hold of those that break it, if it is a requirement.
    pub(super) fn sift_by(&mut self, rule: &Rule, live: Slot, sieve: Option<&Sieve>, none: Label) -> Slot {
        self.sift_all(&tests_of(rule), live, sieve, none)
    }

    fn match_move_faults(&mut self, Subjects { link, level, live, sieve, .. }: Subjects) -> Coverage {
        let source = link.arguments[parameter::SOURCE];
        let is_leaf =
            self.known(source).and_then(|zone| zone.zone()).is_some_and(|zone| self.game.places[zone].is_leaf);
        match sieve {
            None => self.match_faults_of(link.arguments, level, live),
            // A listing takes its cards from the source, so out of one plain zone they all fare alike.
            Some(sieve) if sieve.computed == 0 && is_leaf => self.match_faults_at(source, link.arguments, level, live),
            Some(sieve) => {
                self.each_lane(live, sieve, |this, card, lane, _| {
                    let arguments = this.arguments_in_lane(sieve, card, ALL_ARGUMENTS);
                    this.match_faults_of(arguments, level, lane);
                });
                Coverage::Some
            }
        }
    }

    fn match_faults_of(&mut self, arguments: Arguments, level: usize, lanes: Slot) -> Coverage {
        let (sound, [card, source, destination]) =
            (self.label(), [CARD, parameter::SOURCE, DESTINATION].map(|at| arguments[at]));
        self.emit(Op::IfSound { card, source, destination, to: sound });
        let place = self.compute(|to| Op::Location { to, of: card });
        let coverage = self.match_faults_at(place, arguments, level, lanes);
        self.place(sound);
        coverage
    }

    fn match_faults_at(&mut self, place: Slot, arguments: Arguments, level: usize, lanes: Slot) -> Coverage {
        let [source, destination, depth] = [parameter::SOURCE, DESTINATION, DEPTH].map(|at| arguments[at]);
        if let [Some(place), Some(source), Some(destination), Some(depth)] =
            [place, source, destination, depth].map(|slot| self.known(slot))
            && self.game.move_faults(place, source, destination, depth) == [false; 3]
        {
            return Coverage::None;
        }
        self.emit(Op::MatchMoveFaults { level: level as u16, place, source, destination, depth, lanes });
        Coverage::Some
    }
}

fn tests_of(rule: &Rule) -> Vec<(&Expr, bool)> {
    let mut tests = each_as(rule.about.conjuncts(), true);
    tests.extend(rule.demand.as_ref().map(|demand| (demand, false)));
    tests
}
