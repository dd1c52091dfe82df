//! What happens between effects: waiting triggers, transitions, and the end of the game.

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Cause, Reading, Seats};
use cardlaw_lang::value::Value;

use super::{Ending, Lineage, Machine, Operation, scene};
use crate::action::Action;
use crate::log::Entry;
use crate::world::Added;

impl Machine<'_> {
    /// Starts the next thing that is due, and gives whether there was one.
    pub(super) fn between_effects(&mut self) -> bool {
        self.state.looked.clear();
        self.state.world.source = Value::EMPTY;
        if std::mem::take(&mut self.state.is_checking) {
            self.close_batch();
        }
        self.state.knowledge.iter_mut().for_each(|knowledge| knowledge.end_effect());
        if std::mem::take(&mut self.state.fates_changed)
            && self.is_decided()
            && self.state.world.phase() != StateId::END
        {
            self.state.waiting.clear();
            self.force_end();
        } else if self.start_checks() || self.start_waiting_trigger() {
            return true;
        } else if self.state.world.phase() == StateId::END {
            self.finish();
            return false;
        } else if let Some((transition, lineage)) = self.state.request.take() {
            self.start(Operation::new(transition, Cause::Effect, lineage));
        } else {
            self.state.lineages.clear();
            self.state.world.drop_departed_entries();
            return self.take_automatic_transition() || self.pass_over_loser();
        }
        true
    }

    /// Takes the first transition whose condition holds and that the rules let through.
    fn take_automatic_transition(&mut self) -> bool {
        let game = self.game;
        for place in game.places_of_exits(self.state.world.phase()) {
            let exit = &game.code().transitions[place];
            if exit.when.as_ref().is_some_and(|when| game.compiled_transition(place, when).holds(&scene!(self).eval()))
            {
                let is_blocked = self.count_step(exit.span)
                    && self.start(self.unasked_transition(exit.to)).is_some_and(|outcome| !outcome.done);
                if !is_blocked {
                    return true;
                }
            }
        }
        false
    }

    /// A player who has lost makes no more decisions, so the turn goes on to the next.
    fn pass_over_loser(&mut self) -> bool {
        let (game, world) = (self.game, &self.state.world);
        let successor = |seat: Seat, from: Seat| world.has_lost(seat).then(|| world.onward(from, 1))?;
        match (successor(world.active(), world.in_turn()), successor(world.deciding(), world.deciding())) {
            // The body alone spends skips and extra turns. A loser does not finish a turn, so there is no event.
            (Some(_), _) if let Some(finisher) = game.code().turn_finisher => {
                return self.enter_body(&Action::new(finisher, &[world.active().into()]), Lineage::default(), false);
            }
            (Some(next), _) => self.start_turn(next, true),
            (None, Some(next)) => self.state.world.hand_to(game, next),
            (None, None) => return false,
        }
        true
    }

    pub(super) fn start_turn(&mut self, seat: Seat, is_in_turn: bool) {
        let last = self.state.world.in_turn();
        self.state.world.start_turn(self.game, seat, is_in_turn);
        self.state.knowledge.iter_mut().for_each(|knowledge| knowledge.start_turn());
        self.note(|_| Entry::Turn(seat));
        if !self.state.world.added.is_empty() {
            let world = &self.state.world;
            // One who has lost starts no more turns, so a rule that waits for one ends as play goes past their seat.
            let passed = match self.game.schema().format {
                SaveFormat::One => Seats::ALL,
                _ if is_in_turn => world.passed_between(last, seat),
                _ => Seats::NONE,
            };
            let playing: Seats = world.round(seat, false).collect();
            let due = Seats::from(seat) | passed & !playing;
            self.end_rules(|added| added.until_turn.is_some_and(|awaited| due.has(awaited)));
        }
    }

    /// Applies what winning and losing imply, and gives whether that ends the game.
    fn is_decided(&mut self) -> bool {
        let (game, world) = (self.game, &mut self.state.world);
        let left: Seats = world.round(Seat(0), false).collect();
        for seat in world.seats().filter(|&seat| game.schema().team(seat) & left == Seats::NONE) {
            world.set_property(game, PropertyId::HAS_WON, seat.into(), Value::FALSE);
        }
        let last_side =
            (left != Seats::NONE).then(|| game.schema().team(left.first())).filter(|side| side.has_all(left));
        if last_side.is_some_and(|side| !side.has_all(world.seats().collect())) {
            world.set_property(game, PropertyId::HAS_WON, left.first().into(), Value::TRUE);
        }
        left == Seats::NONE || world.seats().any(|seat| world.has(game, seat, PropertyId::HAS_WON))
    }

    /// Goes to `End` past every rule and replacement. Its `after` triggers still run.
    fn force_end(&mut self) {
        let fate = self.state.ending;
        self.act(&mut self.unasked_transition(StateId::END));
        self.state.ending = fate;
    }

    /// A transition that the game makes itself, on behalf of the active player.
    fn unasked_transition(&self, to: StateId) -> Operation {
        let transition = Action::new(OperationId::TRANSITION, &[self.state.world.active().into(), to.into()]);
        Operation::new(transition, Cause::Effect, Lineage::default())
    }

    /// With no winner yet, the best score wins.
    fn finish(&mut self) {
        let (game, world) = (self.game, &mut self.state.world);
        if !std::mem::replace(&mut self.state.is_over, true)
            && !world.seats().any(|seat| world.has(game, seat, PropertyId::HAS_WON))
        {
            let score = |seat: Seat| world.property(game, PropertyId::SCORE, seat.into()).number();
            let scores = world.round(Seat(0), false).filter_map(score);
            let best = if game.schema().lowest_wins { scores.min() } else { scores.max() };
            let winners: Seats = world.round(Seat(0), false).filter(|&seat| score(seat) == best).collect();
            for seat in world.seats().filter(|&seat| winners.has(seat)) {
                world.set_property(game, PropertyId::HAS_WON, seat.into(), Value::TRUE);
            }
        }
        self.state.request = None;
    }

    pub(super) fn enter(&mut self, state: StateId) {
        let additions = &self.game.code().additions;
        if state == StateId::END {
            self.state.ending = Some(Ending::From(self.state.world.phase()));
        }
        self.state.world.enter(self.game, state);
        self.state.knowledge.iter_mut().for_each(|knowledge| knowledge.enter(self.game, state));
        self.end_rules(|added| additions[added.addition].until.contains(&state));
    }

    #[inline]
    pub(super) fn end_rules(&mut self, ends: impl Fn(&Added) -> bool) {
        let (log, before) = (&mut self.log, self.state.world.added.len());
        self.state.world.added.retain(|added| {
            let ends = ends(added);
            log.iter_mut().filter(|_| ends).for_each(|log| log.push(added.seen_by, Entry::RuleEnded(added.addition)));
            !ends
        });
        if self.state.world.added.len() < before {
            self.state.world.changed(self.game, Reading::Layers);
        }
    }
}
