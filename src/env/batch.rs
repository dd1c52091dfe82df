//! Many games, stepped together on all cores.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use cardlaw_lang::english::count;
use cardlaw_solver::{RandomBot, Solver, seed_of_game};

use super::threads::Threads;
use super::{Environment, State, Turn};
use crate::Error;
use crate::error::ErrorCode;

const MOST_GAMES: usize = 1_000_000;
/// The most numbers in a batch's observations, or in its masks.
const LARGEST: usize = 1 << 30;
/// Each thread takes several runs of games, so that a slow one holds little up.
const RUNS_A_THREAD: usize = 16;
const WORD: usize = u64::BITS as usize;

/// Games of one environment. Each waits for a seat, since one that ends is followed at once by the next.
///
/// The games depend on the seed and the actions alone, and not on the number of threads.
///
/// ```
/// use cardlaw::env::{Batch, Environment, Settings};
///
/// let hearts = Environment::new(&cardlaw::Game::load("hearts")?, &Settings::default())?;
/// let mut batch = Batch::new(&hearts, 64, 0, None)?;
/// let mut observations = vec![0.0; 64 * hearts.observation_size()];
/// let mut masks = vec![false; 64 * hearts.action_count()];
/// let actions = batch.random_actions();
/// let step = batch.step(&actions, &mut observations, &mut masks)?;
/// assert_eq!(step.finished, [false; 64]);
/// # Ok::<(), cardlaw::Error>(())
/// ```
#[derive(Debug)]
pub struct Batch {
    environment: Environment,
    seed: u64,
    slots: Vec<Slot>,
    /// Each game's legal actions, a bit each. Reading them from the games would pull every one into the caller's cache.
    legal: Vec<u64>,
    chooser: RandomBot,
    threads: Threads,
}

#[derive(Debug)]
struct Slot {
    state: State,
    /// Of its game in the series. The next one's is greater by the size of the batch.
    number: u64,
}

/// What a step did to each game, and who decides there next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The seat that the observation and the mask are for.
    pub seats: Vec<usize>,
    /// A row for each game, with a reward for each seat. They are 0 unless the step ended it.
    pub rewards: Vec<f32>,
    /// Whether the step brought a game to its end. The next one has then begun.
    pub finished: Vec<bool>,
    /// Likewise, whether it cut one off.
    pub cut_off: Vec<bool>,
}

/// Some of the games, each with its row of all that a step fills in.
struct Run<'a> {
    first: usize,
    slots: &'a mut [Slot],
    legal: &'a mut [u64],
    observations: &'a mut [f32],
    masks: &'a mut [bool],
    seats: &'a mut [usize],
    rewards: &'a mut [f32],
    finished: &'a mut [bool],
    cut_off: &'a mut [bool],
}

impl<'a> Run<'a> {
    /// Takes its first few games from it.
    fn split_off(&mut self, games: usize) -> Run<'a> {
        fn rows<'a, T>(all: &mut &'a mut [T], games: usize, of: usize) -> &'a mut [T] {
            all.split_off_mut(..all.len() / of * games).unwrap_or_default()
        }
        let (first, of) = (self.first, self.slots.len());
        self.first += games;
        Run {
            first,
            slots: rows(&mut self.slots, games, of),
            legal: rows(&mut self.legal, games, of),
            observations: rows(&mut self.observations, games, of),
            masks: rows(&mut self.masks, games, of),
            seats: rows(&mut self.seats, games, of),
            rewards: rows(&mut self.rewards, games, of),
            finished: rows(&mut self.finished, games, of),
            cut_off: rows(&mut self.cut_off, games, of),
        }
    }

    fn step(&mut self, at: usize, action: u32, (seed, size): (u64, usize), solver: &mut Solver) -> Result<(), Error> {
        let Slot { state, number } = &mut self.slots[at];
        state.apply_with(action, solver)?;
        if let turn @ (Turn::Finished | Turn::CutOff) = state.turn() {
            (self.finished[at], self.cut_off[at]) = (turn == Turn::Finished, turn == Turn::CutOff);
            let rewards = &mut self.rewards[at * state.environment.players()..];
            rewards.iter_mut().zip(state.rewards()).for_each(|(own, paid)| *own = paid as f32);
            *number += size as u64;
            let next = start(&state.environment, seed, *number, solver)?;
            std::mem::replace(state, next).inner.recycle(solver);
        }
        Ok(())
    }

    fn observe(&mut self, at: usize, solver: &mut Solver) {
        fn cleared<T: Default + Copy>(rows: &mut [T], width: usize, at: usize) -> &mut [T] {
            let row = rows.get_mut(at * width..(at + 1) * width).unwrap_or_default();
            row.fill(T::default());
            row
        }
        let (state, actions) = (&self.slots[at].state, self.slots[at].state.environment.action_count());
        let (legal, mask) = (cleared(self.legal, actions.div_ceil(WORD), at), cleared(self.masks, actions, at));
        for id in state.legal_actions().map(|id| id as usize) {
            legal[id / WORD] |= 1 << (id % WORD);
            if let Some(flag) = mask.get_mut(id) {
                *flag = true;
            }
        }
        self.seats[at] = state.inner.deciding().index();
        if let row @ [_, ..] = cleared(self.observations, state.environment.observation_size(), at) {
            state.observe(state.inner.deciding(), solver, row);
        }
    }
}

/// A game that needs no decision would leave nothing to step.
fn start(environment: &Environment, seed: u64, number: u64, solver: &mut Solver) -> Result<State, Error> {
    let state = State::start(environment, seed_of_game(seed, number), solver)?;
    if let Turn::Seat(_) = state.turn() {
        return Ok(state);
    }
    let message = format!("the game of seed {} is over before its first decision", state.seed());
    Err(Error::new(ErrorCode::WrongMoment, message, "a batch needs games that ask something; start them one at a time"))
}

/// The place of one of the set bits, counted from the lowest.
fn nth_bit(words: &[u64], mut passed: usize) -> usize {
    for (at, &word) in words.iter().enumerate() {
        match passed.checked_sub(word.count_ones() as usize) {
            Some(left) => passed = left,
            None => return at * WORD + (0..passed).fold(word, |word, _| word & (word - 1)).trailing_zeros() as usize,
        }
    }
    0
}

impl Batch {
    /// Starts the first `size` games of the series that `cardlaw simulate` plays from this seed. With no number of
    /// threads, it has one for each core.
    pub fn new(environment: &Environment, size: usize, seed: u64, threads: Option<usize>) -> Result<Batch, Error> {
        if environment.settings().explicit_chance {
            return Err(Error::new(
                ErrorCode::Unsupported,
                "a batch draws its own chance",
                "make its environment without `explicit_chance`",
            ));
        }
        let most = MOST_GAMES.min(LARGEST / environment.observation_size().max(environment.action_count()));
        if !(1..=most).contains(&size) {
            return Err(Error::new(
                ErrorCode::OverLimit,
                format!("a batch cannot hold {size} of these games"),
                format!("give 1 to {most}"),
            ));
        }
        let threads = Threads::new(threads)?;
        let slots = environment.with_solver(|solver| {
            let slot = |number: u64| Ok(Slot { state: start(environment, seed, number, solver)?, number });
            (0..size as u64).map(slot).collect::<Result<_, Error>>()
        })?;
        let (legal, chooser) = (vec![0; size * environment.action_count().div_ceil(WORD)], RandomBot::new(seed));
        let mut batch = Batch { environment: environment.clone(), seed, slots, legal, chooser, threads };
        batch.observe(&mut [], &mut []).map(|_| batch)
    }

    /// Its environment.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Its games as they stand.
    pub fn states(&self) -> impl ExactSizeIterator<Item = &State> {
        self.slots.iter().map(|slot| &slot.state)
    }

    /// A legal action for each game, chosen evenly.
    pub fn random_actions(&mut self) -> Vec<u32> {
        let choose = |words: &[u64]| {
            let legal: u32 = words.iter().map(|word| word.count_ones()).sum();
            nth_bit(words, self.chooser.choose(legal.max(1) as usize)) as u32
        };
        self.legal.chunks(self.legal.len() / self.slots.len()).map(choose).collect()
    }

    /// Fills in a row of each for every game: what its deciding seat sees, and whether each action is legal. Give an empty
    /// slice for one that is not wanted.
    pub fn observe(&mut self, observations: &mut [f32], masks: &mut [bool]) -> Result<Step, Error> {
        self.advance(None, observations, masks)
    }

    /// Applies an action in each game, and then [observes](Batch::observe) it.
    ///
    /// If an action is not legal, no game changes. If a game fails, the others are stepped all the same, and it is left as it
    /// is among the [states](Batch::states), to be looked into.
    pub fn step(&mut self, actions: &[u32], observations: &mut [f32], masks: &mut [bool]) -> Result<Step, Error> {
        if actions.len() != self.slots.len() {
            let message =
                format!("a batch of {} was given {}", count(self.slots.len(), "game"), count(actions.len(), "action"));
            return Err(Error::new(ErrorCode::BadRequest, message, "give one for each"));
        }
        let is_illegal = |(words, &id): (&[u64], &u32)| {
            words.get(id as usize / WORD).is_none_or(|word| word >> (id as usize % WORD) & 1 == 0)
        };
        if let Some(at) = self.legal.chunks(self.legal.len() / actions.len()).zip(actions).position(is_illegal) {
            let error = self.slots[at].state.refusal(actions[at]);
            let help = error.help().unwrap_or_default();
            return Err(Error::new(error.code(), format!("in game {at} of the batch, {}", error.headline()), help));
        }
        self.advance(Some(actions), observations, masks)
    }

    /// Each game is observed as soon as it is stepped, while it is in the processor's cache.
    fn advance(
        &mut self,
        actions: Option<&[u32]>,
        observations: &mut [f32],
        masks: &mut [bool],
    ) -> Result<Step, Error> {
        let Batch { environment, seed, slots, legal, threads, .. } = self;
        let size = slots.len();
        let widths = [
            ("observations", observations.len(), environment.observation_size()),
            ("masks", masks.len(), environment.action_count()),
        ];
        if let Some((what, given, width)) =
            widths.into_iter().find(|(_, given, width)| ![0, size * width].contains(given))
        {
            return Err(Error::new(
                ErrorCode::BadRequest,
                format!("the {what} have a length of {given}"),
                format!("give {size} rows of {width}, or none"),
            ));
        }
        let mut step = Step {
            seats: vec![0; size],
            rewards: vec![0.0; size * environment.players()],
            finished: vec![false; size],
            cut_off: vec![false; size],
        };
        let Step { seats, rewards, finished, cut_off } = &mut step;
        let mut rest = Run { first: 0, slots, legal, observations, masks, seats, rewards, finished, cut_off };
        let (length, failures) = (size.div_ceil(RUNS_A_THREAD * threads.count()), Mutex::new(BTreeMap::new()));
        let runs = (0..size).step_by(length).map(|first| rest.split_off(length.min(size - first))).collect();
        threads.share(runs, |runs| {
            environment.with_solver(|solver| {
                for mut run in runs {
                    for (at, game) in (0..run.slots.len()).zip(run.first..) {
                        if let Some(Err(error)) =
                            actions.map(|actions| run.step(at, actions[game], (*seed, size), solver))
                        {
                            failures.lock().unwrap_or_else(PoisonError::into_inner).insert(game, error);
                        }
                        run.observe(at, solver);
                    }
                }
            })
        });
        failures.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().next().map_or(Ok(step), Err)
    }
}
