//! A game at one moment, with its legal moves.

mod action_ids;
mod chance;
mod decks;
mod places;
mod rounds;
mod solver;
mod twins;

use std::sync::Arc;

pub use action_ids::Numbered;
use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::{Parameter, Predicate};
use cardlaw_lang::source::Span;
use cardlaw_lang::value::Value;
pub use chance::Chance;
pub use rounds::Picking;
pub use solver::Solver;

use crate::state::{Action, Ending, FixedLuck, Log, Logged, Luck, State};
use crate::vm::{EvalContext, Game, HeldState, Machine, Meter, Observer};
use crate::watch::Witness;

/// Cloning one forks the game, at any decision.
#[derive(Clone, Debug)]
pub struct Position {
    pub(crate) game: Arc<Game>,
    pub(crate) state: HeldState,
    pub(crate) moves: Vec<Action>,
    pub(crate) log: Option<Log>,
}

#[derive(Clone, Debug)]
pub struct Checkpoint {
    state: State,
    moves: Vec<Action>,
    log: Option<[usize; 3]>,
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

/// How a game starts.
#[derive(Clone, Debug)]
pub struct Setup {
    /// It must be a number that the game allows.
    pub players: usize,
    pub seed: u64,
    /// The cards that the first shuffle puts on top, top first.
    pub deck: Vec<CardId>,
    pub luck: Luck,
    /// From `P1` round, each seat's place among the game's deck lists. With none, they take those in turn.
    pub decks: Vec<usize>,
    /// Whether to keep a log, and what each seat knows. Views need both, and a simulation neither.
    pub keeps_log: bool,
}

impl Setup {
    pub fn new(players: usize, seed: u64) -> Setup {
        Setup { players, seed, deck: Vec::new(), luck: Luck::default(), decks: Vec::new(), keeps_log: false }
    }
}

impl Position {
    pub(crate) fn entries_since(&self, start: usize) -> impl DoubleEndedIterator<Item = &Logged> {
        self.log.iter().flat_map(move |log| (start..log.entries.len()).map(|at| &log.entries[at]))
    }

    /// Before set-up.
    pub(crate) fn unstarted(game: &Arc<Game>, setup: &Setup, solver: &mut Solver) -> Position {
        let mut state = solver.meter().new_state(&game.blank, setup.seed);
        (state.world.players, state.knowledge) = (setup.players, setup.keeps_log.then(Box::default));
        state.world.keeps_pasts |= setup.keeps_log;
        state.stacked.clone_from(&setup.deck);
        state.luck = FixedLuck::new(&setup.luck);
        let moves = Vec::with_capacity(16);
        Position { game: Arc::clone(game), state, moves, log: setup.keeps_log.then(Log::default) }
    }

    /// A copy with no log, in memory that an earlier game has left.
    pub(crate) fn fork(&self, solver: &mut Solver) -> Position {
        let state = solver.meter().copy_state(&self.state);
        Position { game: Arc::clone(&self.game), state, moves: self.moves.clone(), log: None }
    }

    /// From here on it keeps no log, and nothing of what the seats know.
    pub fn drop_log(&mut self) {
        (self.log, self.state.knowledge, self.state.world.keeps_pasts) = (None, None, self.game.reads_pasts);
    }

    /// Leaves its memory to the next game that the solver starts.
    pub fn recycle(self, solver: &mut Solver) {
        solver.meter().recycle(self.state);
    }

    /// Sets the game up, and runs it to its first decision.
    pub fn start(game: &Arc<Game>, setup: &Setup, solver: &mut Solver) -> Position {
        let mut position = Position::before_set_up(game, setup, solver);
        position.play_or_set_up(solver, None);
        position
    }

    /// With the deck lists brought, and nothing shuffled.
    pub fn before_set_up(game: &Arc<Game>, setup: &Setup, solver: &mut Solver) -> Position {
        let mut position = Position::unstarted(game, setup, solver);
        position.bring_decks(&setup.decks);
        position
    }

    /// Makes a move, or with none, sets the game up.
    #[inline(always)]
    pub fn play_or_set_up(&mut self, solver: &mut Solver, action: Option<Action>) {
        match action {
            Some(action) => self.play(solver, action),
            None => self.set_up(solver),
        }
    }

    #[inline(never)]
    fn set_up(&mut self, solver: &mut Solver) {
        self.run(solver, |_| {});
    }

    /// Makes one of the legal moves, and runs on to the next decision. The move is not checked again.
    pub fn play(&mut self, solver: &mut Solver, action: Action) {
        let action = if self.picks_by_place() { self.unveiled(action) } else { action };
        self.run(solver, |machine| machine.choose(action));
    }

    /// The move with these as its set, which the position keeps until its next move.
    pub fn holding(&mut self, action: Action, members: &[Value]) -> Action {
        let last = self.game.schema().operations[action.operation].len() - 1;
        action.with(last, self.state.world.hold_set(members))
    }

    /// Runs one of the effects that the game was loaded with, and then on to the next decision.
    pub fn run_typed(&mut self, solver: &mut Solver, effect: usize) {
        let body = self.game.code().typed[effect];
        self.run(solver, |machine| machine.interject(body));
    }

    #[inline(always)]
    pub(crate) fn with_machine(&mut self, solver: &mut Solver, work: impl FnOnce(&mut Machine)) {
        self.with_onlooker(solver, None, work);
    }

    #[inline(always)]
    fn with_onlooker(&mut self, solver: &mut Solver, onlooker: Option<&dyn Observer>, work: impl FnOnce(&mut Machine)) {
        let (Position { game, state, moves, log }, (meter, scratch, census, observer)) = (self, solver.parts());
        let mut machine = Machine::new(game, state, meter, moves, scratch);
        machine.is_watched = log.is_some() || onlooker.is_some();
        machine.observer = Some(onlooker.or(observer).unwrap_or(&Witness));
        (machine.log, machine.census) = (log.as_mut(), census);
        work(&mut machine);
        machine.collect_faults();
    }

    #[inline(always)]
    pub(crate) fn run(&mut self, solver: &mut Solver, first: impl FnOnce(&mut Machine)) {
        self.run_before(solver, None, first);
    }

    #[inline(always)]
    pub(crate) fn run_before(
        &mut self,
        solver: &mut Solver,
        onlooker: Option<&dyn Observer>,
        first: impl FnOnce(&mut Machine),
    ) {
        self.with_onlooker(solver, onlooker, |machine| {
            first(machine);
            machine.settle();
        });
        if self.picks_by_place() {
            self.veil_moves();
        }
        if self.game.has_copies {
            self.merge_twins();
        }
    }

    /// The same game in another state, to be read and not played.
    pub(crate) fn in_state(&self, state: &State) -> Position {
        let mut position = self.without_moves();
        State::clone_from(&mut position.state, state);
        position
    }

    /// The position as it is now, to come back to. It costs the same however long the game has been.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            state: State::clone(&self.state),
            moves: self.moves.clone(),
            log: self.log.as_ref().map(Log::extent),
        }
    }

    /// Goes back to an earlier moment of this same game.
    pub fn restore(&mut self, checkpoint: &Checkpoint) {
        State::clone_from(&mut self.state, &checkpoint.state);
        self.moves.clone_from(&checkpoint.moves);
        self.log.iter_mut().zip(checkpoint.log).for_each(|(log, extent)| log.cut_back(extent));
    }

    /// A copy for reading the words of a seat that is not deciding, and so must learn nothing of the moves on offer.
    #[must_use]
    pub fn without_moves(&self) -> Position {
        Position { game: Arc::clone(&self.game), state: self.state.clone(), moves: Vec::new(), log: None }
    }

    pub(crate) fn context<'a>(&'a self, meter: &'a Meter) -> EvalContext<'a> {
        EvalContext { game: &self.game, world: &self.state.world, meter, partial: None }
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

    /// Who decides, or last did.
    pub fn deciding(&self) -> Seat {
        self.state.world.deciding()
    }

    /// How it ended, if it is finished.
    pub fn ending(&self) -> Option<Ending> {
        self.state.ending.filter(|_| matches!(self.status(), Status::Finished))
    }

    /// The first sentence at which a search for a set, or for a way to pay, gave up, so that a legal move may be missing.
    pub fn gave_up(&self) -> Option<Span> {
        self.state.gave_up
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

    /// By seat, in millionths if scores have fractions. A score that is `empty` counts as 0.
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
        let rows =
            self.context(&meter).facts(Predicate::Answer).iter().map(|row| row[..names.len()].to_vec()).collect();
        meter.take_fault().map_or(Ok((names, rows)), Err)
    }
}
