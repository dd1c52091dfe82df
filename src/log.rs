//! What has happened, in the words that a seat is told.

use cardlaw_lang::ids::Seat;

use crate::{Error, Position};

impl Position {
    /// All that a seat has been told, or all that has happened. `why` numbers these lines from 1.
    pub fn log(&self, seat: Option<usize>) -> Result<Vec<String>, Error> {
        self.log_since(0, seat.as_slice())
    }

    /// How far the log has come, for [`Position::log_since`]. It counts what is hidden too, so it is not for players.
    pub fn log_mark(&self) -> usize {
        self.inner.log_length()
    }

    /// What all of these seats have been told since a mark. With no seats, nothing is hidden.
    pub fn log_since(&self, mark: usize, seats: &[usize]) -> Result<Vec<String>, Error> {
        let seats: Vec<Seat> = seats.iter().map(|&seat| self.seat(seat)).collect::<Result<_, _>>()?;
        Ok(self.inner.log_since(mark, &seats))
    }

    /// All that has happened since a mark, with what is silent too, and each trigger and check as it starts.
    pub fn trace_since(&self, mark: usize) -> Vec<String> {
        self.inner.trace_since(mark)
    }
}
