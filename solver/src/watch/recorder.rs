//! Keeps what a game went through between two decisions: its luck, and its state as each entry of the log was made.

use std::sync::{Mutex, MutexGuard, PoisonError};

use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use super::Witness;
use crate::state::{Action, Entry, Logged, Luck, Operation, Said, Shuffled, State};
use crate::vm::{Game, Observer};

/// Past so many cards in all the states that are kept, the rest of a move is shown at one stroke.
const MOST_CARDS: usize = 400_000;
const MOST_MOMENTS: usize = 2_000;

#[derive(Debug, Default)]
pub struct Recording {
    pub luck: Luck,
    pub(crate) moments: Vec<Moment>,
    keeps_moments: bool,
    log_length: usize,
}

#[derive(Debug)]
pub struct Moment {
    /// How long the log was.
    pub log_length: usize,
    pub state: State,
    /// Whether a phase that the game pauses after was about to end.
    pub is_pause: bool,
}

/// It does all that [`Witness`] does too.
pub struct Recorder(Mutex<Recording>);

impl Recorder {
    pub fn new(keeps_moments: bool) -> Recorder {
        Recorder(Mutex::new(Recording { keeps_moments, ..Recording::default() }))
    }

    pub fn recording(&self) -> MutexGuard<'_, Recording> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Recording {
    /// Adds what a later move went through.
    pub fn append(&mut self, later: Recording) {
        self.moments.extend(later.moments);
    }

    fn keep(&mut self, state: &State, is_pause: bool) {
        let kept = self.moments.len();
        if self.keeps_moments && kept < MOST_MOMENTS && kept * state.world.item_count() < MOST_CARDS {
            self.moments.push(Moment { log_length: self.log_length, state: state.clone(), is_pause });
        }
    }
}

impl Observer for Recorder {
    fn after_entry(&self, _: &Game, state: &State, at: usize, logged: &Logged) {
        let mut recording = self.recording();
        recording.log_length = at + 1;
        match &logged.entry {
            Entry::Decision(_) | Entry::Entered(_) => {}
            Entry::Did(performed) if performed.is_quiet || performed.chain[0].operation == OperationId::FIND => {}
            _ => recording.keep(state, false),
        }
    }

    fn before_rules(&self, game: &Game, state: &State, operation: &Operation) {
        let action = operation.current();
        let leaves = action.operation == OperationId::TRANSITION && action.arguments[1] != StateId::END.into();
        if leaves && game.code().display.pauses.contains(&state.world.phase()) {
            self.recording().keep(state, true);
        }
    }

    fn after_shuffle(&self, game: &Game, cards: &[Value], size: usize) {
        let cards = cards.iter().filter_map(|card| Some(game.schema().card_of(card.item()?))).collect();
        self.recording().luck.shuffles.push(Shuffled { cards, size });
    }

    fn after_fraction(&self, depth: usize) {
        self.recording().luck.depths.push(depth);
    }

    fn after_random_pick(&self, game: &Game, card: ItemId) {
        self.recording().luck.picks.push(Some(game.schema().card_of(card)));
    }

    fn before_decision(&self, state: &mut State, action: Action) {
        Witness.before_decision(state, action);
    }

    fn before_step(&self, game: &Game, state: &mut State, step: &Step) {
        Witness.before_step(game, state, step);
    }

    fn said(&self, game: &Game, state: &State, text: &Template, action: Option<&Action>) -> Vec<Said> {
        Witness.said(game, state, text, action)
    }

    fn before_count(&self, game: &Game, state: &mut State, id: CounterId, action: &Action, operation: &Operation) {
        Witness.before_count(game, state, id, action, operation);
    }

    fn after_creation(&self, game: &Game, state: &mut State, item: ItemId, values: &[&Expr], zone: ZoneId) {
        Witness.after_creation(game, state, item, values, zone);
    }

    fn words(&self, game: &Game, state: &State, step: &Step) -> Option<(Seats, String)> {
        Witness.words(game, state, step)
    }
}
