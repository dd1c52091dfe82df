//! What happens between effects: waiting triggers, transitions, and the end of the game.

use cardlaw_lang::SaveFormat;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::Seats;
use cardlaw_lang::value::Value;

use crate::state::{Action, Added, Ending, Entry, Ground, Lineage, Paying, Start, Task};
use crate::tables::Parts;
use crate::vm::Machine;

impl Machine<'_> {
    /// Starts the next thing that is due, and gives whether there was one. If not, it lists the moves.
    #[inline(always)]
    pub(super) fn between_effects(&mut self) -> bool {
        self.state.looked.clear();
        self.state.world.set_source(self.game, Value::EMPTY);
        if std::mem::take(&mut self.state.is_checking) {
            self.close_batch();
        }
        if self.game.ends_effects {
            self.tidy_up();
        }
        if let Some(knowledge) = &mut self.state.knowledge {
            knowledge.end_effect();
        }
        if std::mem::take(&mut self.state.fates_changed)
            && self.settle_winners()
            && self.state.world.phase() != StateId::END
        {
            self.state.waiting.clear();
            self.force_end();
        } else if self.start_checks() || self.start_waiting_trigger() {
            return true;
        } else if self.state.world.phase() == StateId::END {
            self.finish();
            self.moves.clear();
            return false;
        } else if let Some((transition, lineage)) = self.state.request.take() {
            self.start_transition(transition, lineage);
        } else {
            self.state.lineages.clear();
            self.state.world.drop_departed_entries(self.game);
            return self.follow_flow();
        }
        true
    }

    #[inline(never)]
    fn tidy_up(&mut self) {
        self.end_lapsed_rules();
        self.state.world.stop_following(crate::state::Following::ThisEffect);
        if self.state.waiting.is_empty() {
            self.state.world.sweep_pasts(self.game);
        }
    }

    /// Takes the first transition whose condition holds and that the rules let through, or else lists the moves.
    #[inline(always)]
    fn follow_flow(&mut self) -> bool {
        let (turn, mut place) = (self.context().turn(), 0);
        let (routine, world) = (self.game.library().flow(turn), &self.state.world);
        // A player who has lost makes no more decisions, so the turn goes on to the next.
        let has_loser = world.has_lost(world.active()) || world.has_lost(world.deciding());
        loop {
            let outcome = self.listing(true, |context, scratch, _| {
                scratch.load(routine, &[has_loser.into()]);
                let outcome = context.run_from(routine, place, scratch);
                context.end_offer(&mut scratch.listing, None);
                outcome
            });
            match outcome.number() {
                None if outcome == Value::TRUE => return false,
                Some(due) if self.try_transition(turn.phase, due as usize) => return true,
                Some(due) => place = routine.plain.place(routine.steps[due as usize + 1]),
                None if has_loser && self.pass_on() => return true,
                None => {
                    self.list(true);
                    return false;
                }
            }
        }
    }

    /// Gives false if the rules block the transition at this place among those out of a state.
    #[inline(never)]
    fn try_transition(&mut self, from: StateId, place: usize) -> bool {
        let Some(exit) = self.game.exits(from).nth(place) else { return false };
        self.count_steps(1, |_| exit.span);
        self.run_unasked_transition(exit.to, Start::Step);
        self.has_stopped() || !self.state.frames.is_empty() || self.state.outcome.done
    }

    #[cold]
    fn pass_on(&mut self) -> bool {
        let (game, world) = (self.game, &self.state.world);
        let successor = |seat: Seat, from: Seat| world.has_lost(seat).then(|| world.onward(from, 1))?;
        match (successor(world.active(), world.in_turn()), successor(world.deciding(), world.deciding())) {
            // The body alone spends skips and extra turns. A loser does not finish a turn, so there is no event.
            (Some(_), _) if let Some(finisher) = game.code().turn_finisher => {
                return self.enter_body(
                    &Action::new(finisher, &[world.active().into()]),
                    Lineage::default(),
                    Paying::No,
                );
            }
            (Some(next), _) => self.start_turn(next, true),
            (None, Some(next)) => self.state.world.hand_to(game, next),
            (None, None) => return false,
        }
        true
    }

    #[inline]
    pub(super) fn start_turn(&mut self, seat: Seat, is_in_turn: bool) {
        let last = self.state.world.in_turn();
        self.state.world.start_turn(self.game, seat, is_in_turn);
        if let Some(knowledge) = &mut self.state.knowledge {
            knowledge.start_turn();
        }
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
    #[inline(never)]
    fn settle_winners(&mut self) -> bool {
        let (game, world) = (self.game, &mut self.state.world);
        let left: Seats = world.round(Seat(0), false).collect();
        for seat in world.seats().filter(|&seat| game.schema().team(seat) & left == Seats::NONE) {
            world.set_property(game, PropertyId::HAS_WON, seat.into(), Value::FALSE);
        }
        let last_side =
            (left != Seats::NONE).then(|| game.schema().team(left.first())).filter(|side| side.has_all(left));
        if last_side.is_some_and(|side| !side.has_all(world.seats().collect())) {
            let is_news = !world.has(game, left.first(), PropertyId::HAS_WON);
            world.set_property(game, PropertyId::HAS_WON, left.first().into(), Value::TRUE);
            if is_news {
                self.note(|_| Entry::Won(left, Ground::LastLeft));
            }
        }
        let world = &self.state.world;
        left == Seats::NONE || world.seats().any(|seat| world.has(game, seat, PropertyId::HAS_WON))
    }

    /// Goes to `End` past every rule and replacement. Its `after` triggers still run.
    #[inline(never)]
    fn force_end(&mut self) {
        let fate = self.state.ending;
        self.run_unasked_transition(StateId::END, Start::Forced);
        self.state.ending = fate;
    }

    /// A transition that the game makes itself, on behalf of the active player.
    fn run_unasked_transition(&mut self, to: StateId, start: Start) {
        let transition = Action::new(OperationId::TRANSITION, &[self.state.world.active().into(), to.into()]);
        match start {
            Start::Step => self.start_transition(transition, Lineage::default()),
            _ => _ = self.start_operation(&[transition], start, Lineage::default()),
        }
        if !self.is_stopped {
            self.run_now();
        }
    }

    #[inline(never)]
    fn start_transition(&mut self, transition: Action, lineage: Lineage) {
        let task = match transition.arguments[1].state() {
            Some(to) if self.game.phases_hold => Task::Transition(self.state.world.phase(), to),
            _ => Task::Operation(OperationId::TRANSITION, Start::Step),
        };
        self.start_task(task, &transition, lineage);
    }

    #[inline(never)]
    fn finish(&mut self) {
        let game = self.game;
        if !std::mem::replace(&mut self.state.is_over, true)
            && !self.state.world.seats().any(|seat| self.state.world.has(game, seat, PropertyId::HAS_WON))
        {
            let (winners, world) = (self.last_winners(), &mut self.state.world);
            for seat in world.seats().filter(|&seat| winners.has(seat)) {
                world.set_property(game, PropertyId::HAS_WON, seat.into(), Value::TRUE);
            }
            self.note(|_| {
                Entry::Won(winners, if game.code().winners.is_some() { Ground::Named } else { Ground::Score })
            });
        }
        self.state.request = None;
    }

    /// Who wins a game that has ended with no winner: those that the game names, or else those with the best score.
    fn last_winners(&self) -> Seats {
        let (game, world) = (self.game, &self.state.world);
        let playing = || world.round(Seat(0), false);
        if let Some(routine) = game.library().winners() {
            let named = self.context().values_from(routine, Value::EMPTY, true);
            return playing().filter(|&seat| named.contains(&seat.into())).collect();
        }
        let score = |seat: Seat| world.property(game, PropertyId::SCORE, seat.into()).number();
        let scores = playing().filter_map(score);
        let best = if game.schema().lowest_wins { scores.min() } else { scores.max() };
        playing().filter(|&seat| score(seat) == best).collect()
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, state: StateId) {
        let additions = &self.game.code().additions;
        if state == StateId::END {
            self.state.ending = Some(Ending::From(self.state.world.phase()));
        }
        self.state.world.enter(self.game, state);
        if let Some(knowledge) = &mut self.state.knowledge {
            knowledge.enter(self.game, state);
        }
        self.note(|_| Entry::Entered(state));
        if !self.state.world.added.is_empty() {
            self.end_rules(|added| additions[added.addition].until.contains(&state));
        }
    }

    #[inline]
    pub(super) fn end_rules(&mut self, ends: impl Fn(&Added) -> bool) {
        let (is_logged, before, mut ended) = (self.log.is_some(), self.state.world.added.len(), Vec::new());
        self.state.world.added.retain(|added| {
            let ends = ends(added);
            if ends && is_logged {
                ended.push((added.seen_by, added.addition));
            }
            !ends
        });
        if self.state.world.added.len() < before {
            self.state.world.changed(self.game, Parts::RULES);
            ended.into_iter().for_each(|(seen_by, addition)| self.log_to(|_| (seen_by, Entry::RuleEnded(addition))));
        }
    }
}
