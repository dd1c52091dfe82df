//! One game of an environment.

use cardlaw::env::{self, Turn};
use cardlaw::{Error, ErrorCode};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::answers::{OrRaise, call, seat, whole};
use crate::environment::Environment;
use crate::position::Position;

/// A game in progress, played by numbers.
#[pyclass(module = "cardlaw")]
pub struct State(pub env::State);

impl State {
    #[inline]
    fn seat_or_player(&self, given: Option<i128>) -> PyResult<usize> {
        let refusal = || Error::new(ErrorCode::WrongMoment, "no seat is to move", "name the seat that you mean");
        seat(given)?.or(self.player()).ok_or_else(refusal).or_raise()
    }
}

#[pymethods]
impl State {
    /// Its environment.
    #[getter]
    fn environment(&self) -> Environment {
        Environment(self.0.environment().clone())
    }

    /// The seat that decides, or `None` if it is chance's turn or the game is over.
    #[getter]
    fn player(&self) -> Option<usize> {
        if let Turn::Seat(seat) = self.0.turn() { Some(seat) } else { None }
    }

    /// Whether it waits for one of `chance_outcomes`.
    #[getter]
    fn is_chance(&self) -> bool {
        self.0.turn() == Turn::Chance
    }

    /// Whether it is finished, cut off, or has raised a `Fault`.
    #[getter]
    fn is_over(&self) -> bool {
        !matches!(self.0.turn(), Turn::Seat(_) | Turn::Chance)
    }

    /// Whether it has had `max_decisions` and not come to its end.
    #[getter]
    fn is_cut_off(&self) -> bool {
        self.0.turn() == Turn::CutOff
    }

    /// By seat. They are 0 until the game is over.
    #[getter]
    fn rewards(&self) -> Vec<f64> {
        self.0.rewards()
    }

    /// The seed that it started from.
    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed()
    }

    /// The actions and chance outcomes since it was started or resumed.
    #[getter]
    fn history(&self) -> Vec<u32> {
        self.0.history().to_vec()
    }

    /// The redeals that led to it: how long the history was, the seat and the seed.
    #[getter]
    fn redeals(&self) -> Vec<(usize, usize, u64)> {
        self.0.redeals().iter().map(|own| (own.after, own.seat, own.seed)).collect()
    }

    /// The position that it was resumed from.
    #[getter]
    fn origin(&self) -> Option<Position> {
        self.0.origin().cloned().map(Position)
    }

    /// The ids of the deciding seat's legal moves, from the lowest up.
    fn legal_actions<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.0.legal_actions())
    }

    /// The same, as a flag for each action.
    fn mask<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        let mut mask = vec![false; self.0.environment().action_count()];
        self.0.legal_actions().for_each(|id| mask[id as usize] = true);
        PyArray1::from_vec(py, mask)
    }

    /// Each outcome's id with its probability, if it is chance's turn.
    fn chance_outcomes(&self) -> Vec<(u32, f64)> {
        self.0.chance_outcomes()
    }

    /// Makes a legal move, or takes a chance outcome, and runs on to the next turn.
    fn apply(&mut self, action: i64) -> PyResult<()> {
        self.0.apply(whole(action.into(), "an action")?).or_raise()
    }

    /// A legal move as `Position.play` takes it, or a chance outcome in words.
    fn action_text(&self, action: i128) -> PyResult<String> {
        self.0.action_text(whole(action, "an action")?).or_raise()
    }

    /// What a seat sees, which by default is the deciding one.
    #[pyo3(signature = (seat=None))]
    fn observation<'py>(&self, py: Python<'py>, seat: Option<i128>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(PyArray1::from_vec(py, self.0.observation(self.seat_or_player(seat)?).or_raise()?))
    }

    /// All that a seat has been told and has done. It needs `perfect_recall`.
    #[pyo3(signature = (seat=None))]
    fn information_state(&self, seat: Option<i128>) -> PyResult<String> {
        self.0.information_state(self.seat_or_player(seat)?).or_raise()
    }

    /// The table as text, for one seat, or with no seat, with nothing hidden.
    #[pyo3(signature = (seat=None))]
    fn table(&self, seat: Option<i128>) -> PyResult<String> {
        Ok(self.0.table_text(self::seat(seat)?).or_raise()?.to_string())
    }

    /// A game that a seat could not tell from this one. It needs `memory`.
    fn redeal(&mut self, py: Python<'_>, seat: i128, seed: i128) -> PyResult<State> {
        if let names @ [_, ..] = &self.0.environment().secret_values()[..] {
            call(py, "_errors", "warn_of_secret_values", (names,))?;
        }
        self.0.redeal(whole(seat, "a seat")?, whole(seed, "a seed")?).or_raise().map(State)
    }

    /// The same game played again as a `Position`, which can say why, show views and be saved.
    fn position(&self) -> PyResult<Position> {
        self.0.position().or_raise().map(Position)
    }

    /// An independent copy.
    fn fork(&self) -> State {
        State(self.0.clone())
    }

    fn __copy__(&self) -> State {
        self.fork()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> State {
        self.fork()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        call(this.py(), "_pickling", "reduce_state", (this,))
    }

    fn __repr__(&self) -> String {
        format!("<cardlaw.State of {:?}, {:?}>", self.0.environment().game().name(), self.0.turn())
    }
}
