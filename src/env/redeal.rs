//! Dealing the cards that a seat cannot see afresh.

use cardlaw_lang::ids::Seat;
use cardlaw_solver::{self as solver, Numbered, Solver};

use super::{State, Turn};
use crate::Error;

/// A deal is tried so often, where secret answers or rolls have to come out in a way that leads back to the decision.
const TRIES: usize = 1_000;

/// One call of [`State::redeal`]. With the seed and the history, these give a state again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redeal {
    /// How long the history was.
    pub after: usize,
    /// Whom it was for.
    pub seat: usize,
    /// What it was drawn from.
    pub seed: u64,
}

impl State {
    /// A game that one seat could not tell from this one, drawn from `seed`. It keeps all that the seat has seen, remembers or
    /// can tell from the legality of the others' moves, and does not depend on where the other cards really are.
    ///
    /// It needs [`memory`](super::Settings::memory). The state changes only in remembering what it has worked out.
    pub fn redeal(&mut self, seat: usize, seed: u64) -> Result<State, Error> {
        let (seat, environment) = (self.seat(seat)?, self.environment.clone());
        if !matches!(self.turn, Turn::Seat(_)) {
            return Err(Error::request("only a game that waits for a seat can be redealt", "redeal at a decision"));
        }
        let mut clues = self.clues.take().ok_or_else(|| {
            Error::request("redealing needs to know what the seat remembers", "make the environment with `memory`")
        })?;
        let dealt = environment.with_solver(|solver| {
            let (mut deal, real) =
                (clues.redeals(&self.inner, seat, seed, solver), self.as_seen(&self.inner, seat, solver));
            (0..TRIES).find_map(|_| deal(solver).filter(|dealt| self.as_seen(dealt, seat, solver) == real))
        });
        self.clues = Some(clues);
        let inner = dealt.ok_or_else(|| {
            let message = format!("none of {TRIES} deals came back to what {seat} sees");
            Error::request(message, "what is on show rests on a secret; redeal at another decision")
        })?;
        let recall = self.recall.as_ref().map(|recall| recall.after_redeal(seat, &inner));
        let mut state = self.clone();
        (state.inner, state.recall, state.clues) = (inner, recall, Some(Box::default()));
        state.redeals.push(Redeal { after: self.history.len(), seat: seat.index(), seed });
        environment.with_solver(|solver| state.settle(solver)).map(|()| state)
    }

    /// The redeals that led to this state, in order.
    pub fn redeals(&self) -> &[Redeal] {
        &self.redeals
    }

    /// A seat's observation of a position, and its choices there.
    fn as_seen(&self, position: &solver::Position, seat: Seat, solver: &mut Solver) -> (Vec<f32>, Vec<u32>) {
        let (mut row, mut legal) = (vec![0.0; self.environment.observation_size()], Vec::<Numbered>::new());
        self.environment.0.observation.write(position, seat, solver, &mut row);
        if position.deciding() == seat {
            position.number_moves(&mut legal);
        }
        (row, legal.iter().map(|own| own.id).collect())
    }
}
