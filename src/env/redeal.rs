//! Dealing the cards that a seat cannot see afresh.

use cardlaw_lang::program::Visibility;
use cardlaw_solver::Redealer;

use super::sight::digest_of_sight;
use super::{Environment, State, Turn};
use crate::Error;
use crate::error::ErrorCode;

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
    /// The log up to here tells of the game as it was before.
    log_length: usize,
}

impl Environment {
    /// The properties that play changes and that some seat may not read, such as `Player.Die`. Nothing says what else they
    /// could be, so a redeal gives a seat's unread ones the values that they started with.
    pub fn secret_values(&self) -> Vec<&str> {
        let (properties, code) = (&self.game().inner.schema().properties, self.game().inner.code());
        let secret = properties.iter().filter(|(id, own)| code.assigned[*id] && own.visibility != Visibility::Everyone);
        secret.map(|(id, _)| properties.name(id)).collect()
    }
}

impl State {
    /// A game that one seat could not tell from this one, drawn from `seed`. It keeps all that the seat has seen, remembers or
    /// can tell from the legality of the others' moves, and does not depend on where the other cards really are. It does
    /// not draw the [secret values](Environment::secret_values), or read what an earlier effect's `tell` said.
    ///
    /// It needs [`memory`](super::Settings::memory). The state changes only in remembering what it has worked out.
    pub fn redeal(&mut self, seat: usize, seed: u64) -> Result<State, Error> {
        let (seat, environment) = (self.seat(seat)?, self.environment.clone());
        if !matches!(self.turn, Turn::Seat(_)) {
            return Err(Error::new(
                ErrorCode::WrongMoment,
                "only a game that waits for a seat can be redealt",
                "redeal at a decision",
            ));
        }
        let mut clues = self.clues.take().ok_or_else(|| {
            Error::new(
                ErrorCode::Unsupported,
                "redealing needs to know what the seat remembers",
                "make the environment with `memory`",
            )
        })?;
        let stale = self.redeals.last().map_or(0, |last| last.log_length);
        let dealt = environment.with_solver(|solver| {
            let mut dealer = Redealer::new(&self.inner, seat, seed, &mut clues, stale, solver);
            let real = digest_of_sight(&environment, &self.inner, seat, solver);
            (0..TRIES).find_map(|_| {
                dealer.deal(solver).filter(|dealt| digest_of_sight(&environment, dealt, seat, solver) == real)
            })
        });
        self.clues = Some(clues);
        let inner = dealt.ok_or_else(|| {
            let message = format!("none of {TRIES} deals came back to what {seat} sees");
            Error::new(
                ErrorCode::SearchGaveUp,
                message,
                "what is on show rests on a secret; redeal at another decision",
            )
        })?;
        let recall = self.recall.as_ref().map(|recall| recall.after_redeal(seat, &inner));
        let mut state = self.clone();
        let redeal = Redeal { after: self.history.len(), seat: seat.index(), seed, log_length: inner.log_length() };
        (state.inner, state.recall, state.clues) = (inner, recall, Some(Box::default()));
        state.redeals.push(redeal);
        environment.with_solver(|solver| state.settle(solver)).map(|()| state)
    }

    /// The redeals that led to this state, in order.
    pub fn redeals(&self) -> &[Redeal] {
        &self.redeals
    }
}
