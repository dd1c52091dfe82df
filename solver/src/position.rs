//! A game at one moment, with its legal moves.

use std::sync::Arc;

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Parameter, Predicate};
use cardlaw_lang::value::Value;

use crate::action::Action;
use crate::eval::{Meter, Scene};
use crate::game::Game;
use crate::legality::Solver;
use crate::log::Log;
use crate::run::{Machine, State};

/// Cloning one forks the game, at any decision.
#[derive(Clone, Debug)]
pub struct Position {
    pub(crate) game: Arc<Game>,
    pub(crate) state: State,
    pub(crate) moves: Vec<Action>,
    pub(crate) log: Option<Log>,
}

#[derive(Clone, Copy, Debug)]
pub enum Status<'a> {
    Deciding(Seat),
    Finished,
    /// The deciding player has no legal move.
    Stalled(Seat),
    /// A fault in the rules stopped the game.
    Failed(&'a Diagnostic),
}

impl Position {
    /// Before set-up. `players` must be a number that the game allows.
    pub(crate) fn unstarted(game: &Arc<Game>, players: usize, seed: u64, keeps_log: bool) -> Position {
        let mut world = game.blank.clone();
        world.players = players;
        Position {
            game: Arc::clone(game),
            state: State::new(world, seed),
            moves: Vec::new(),
            log: keeps_log.then(Log::default),
        }
    }

    /// Sets the game up, and runs it to its first decision.
    pub fn start(game: &Arc<Game>, players: usize, seed: u64, keeps_log: bool, solver: &mut Solver) -> Position {
        let mut position = Position::unstarted(game, players, seed, keeps_log);
        position.run(solver, |_| {});
        position
    }

    /// Makes one of the legal moves, and runs on to the next decision. The move is not checked again.
    pub fn play(&mut self, solver: &mut Solver, action: Action) {
        self.run(solver, |machine| machine.choose(action));
    }

    pub(crate) fn with_machine(&mut self, solver: &mut Solver, work: impl FnOnce(&mut Machine)) {
        let (Position { game, state, moves, log }, meter) = (self, &Meter::default());
        let mut machine =
            Machine { game, state, solver, log: log.as_mut(), moves, meter, steps: 0, suspects: Vec::new() };
        work(&mut machine);
        machine.collect_fault();
    }

    pub(crate) fn run(&mut self, solver: &mut Solver, first: impl FnOnce(&mut Machine)) {
        self.with_machine(solver, |machine| {
            first(machine);
            machine.settle();
        });
        if self.game.has_copies {
            self.merge_twins();
        }
    }

    pub(crate) fn scene<'a>(&'a self, meter: &'a Meter) -> Scene<'a> {
        Scene { game: &self.game, world: &self.state.world, meter }
    }

    pub fn game(&self) -> &Arc<Game> {
        &self.game
    }

    pub fn players(&self) -> usize {
        self.state.world.players
    }

    /// In a stable order. Copies of a card that nothing tells apart give one move.
    pub fn moves(&self) -> &[Action] {
        &self.moves
    }

    pub fn status(&self) -> Status<'_> {
        let deciding = self.state.world.deciding();
        match &self.state.failure {
            Some(failure) => Status::Failed(failure),
            None if !self.moves.is_empty() => Status::Deciding(deciding),
            None if self.state.is_over => Status::Finished,
            None => Status::Stalled(deciding),
        }
    }

    pub fn phase(&self) -> StateId {
        self.state.world.phase()
    }

    pub fn location(&self, item: ItemId) -> ZoneId {
        self.state.world.location(item)
    }

    /// From the top down.
    pub fn contents(&self, zone: ZoneId) -> impl Iterator<Item = ItemId> {
        self.state.world.contents(&self.game, zone)
    }

    /// By seat. A score that is `empty` counts as 0.
    pub fn scores(&self) -> impl Iterator<Item = i64> {
        let world = &self.state.world;
        world.seats().map(|seat| world.property(&self.game, PropertyId::SCORE, seat.into()).number().unwrap_or(0))
    }

    /// Nobody, until the game is finished.
    pub fn winners(&self) -> impl Iterator<Item = Seat> {
        let world = &self.state.world;
        world.seats().filter(|&seat| {
            matches!(self.status(), Status::Finished) && world.has(&self.game, seat, PropertyId::HAS_WON)
        })
    }

    /// The free names of the query that the game was loaded with, and every binding of them, sorted.
    pub fn answers(&self) -> Result<(&[Parameter], Vec<Vec<Value>>), Diagnostic> {
        let meter = Meter::default();
        let names = self.game.code().question.as_ref().map_or(&[][..], |question| &question.names);
        let rows = self.scene(&meter).facts(Predicate::Answer).iter().map(|row| row[..names.len()].to_vec()).collect();
        meter.take_fault().map_or(Ok((names, rows)), Err)
    }
}
