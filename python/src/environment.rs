//! A game with a fixed action space and observation.

use cardlaw::env::{self, Settings};
use cardlaw::{Error, ErrorCode};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};

use crate::answers::{OrRaise, call, whole};
use crate::batch::Batch;
use crate::game::Game;
use crate::position::Position;
use crate::state::State;

/// A game for a number of players, with its actions and observations as numbers.
#[pyclass(frozen, module = "cardlaw")]
pub struct Environment(pub env::Environment);

#[pymethods]
impl Environment {
    #[new]
    #[pyo3(signature = (game, **settings))]
    fn new(game: &Bound<'_, PyAny>, settings: Option<&Bound<'_, PyDict>>) -> PyResult<Environment> {
        let game = match game.cast::<Game>() {
            Ok(game) => game.get().inner.clone(),
            Err(_) => crate::game::load(game.py(), game.extract()?, None, Vec::new(), Vec::new())?.inner,
        };
        let unreadable = |cause| {
            Error::new(ErrorCode::BadRequest, format!("cannot read these settings: {cause}"), "see `cardlaw.Settings`")
        };
        let settings: Option<Settings> =
            settings.map(|own| depythonize(own).map_err(unreadable)).transpose().or_raise()?;
        env::Environment::new(&game, &settings.unwrap_or_default()).or_raise().map(Environment)
    }

    /// Its game.
    #[getter]
    fn game(&self) -> Game {
        self.0.game().clone().into()
    }

    /// What it was made with, and the defaults.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, self.0.settings())?)
    }

    /// How many play.
    #[getter]
    fn players(&self) -> usize {
        self.0.players()
    }

    /// `score` or `win`.
    #[getter]
    fn reward<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.reward())?)
    }

    /// Whether its seats remember cards.
    #[getter]
    fn has_memory(&self) -> bool {
        self.0.has_memory()
    }

    /// Action ids run from 0 up to this.
    #[getter]
    fn action_count(&self) -> usize {
        self.0.action_count()
    }

    /// No chance node has more outcomes than this.
    #[classattr]
    const MOST_OUTCOMES: usize = env::Environment::MOST_OUTCOMES;

    /// What an id stands for, such as `Play(QS)`.
    fn action_name(&self, action: i128) -> PyResult<String> {
        self.0.action_name(whole(action, "an action")?).or_raise()
    }

    /// How many numbers an observation has.
    #[getter]
    fn observation_size(&self) -> usize {
        self.0.observation_size()
    }

    /// The parts of an observation, one after another.
    #[getter]
    fn observation_parts<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let part = |own: env::Part| call(py, "_observations", "part", (own.name, own.start, own.shape, own.columns));
        self.0.observation_parts().into_iter().map(part).collect()
    }

    /// An observation, or a batch of them, as views by the names of its parts.
    fn split<'py>(&self, observation: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        call(observation.py(), "_observations", "split", (self.observation_parts(observation.py())?, observation))
    }

    /// Sets a game up. Unless chance is explicit, it is the game that `Game.start` gives for this seed.
    #[pyo3(signature = (seed=0))]
    fn start(&self, seed: i128) -> PyResult<State> {
        self.0.start(whole(seed, "a seed")?).or_raise().map(State)
    }

    /// Goes on from a position of the same rules and number of players.
    fn resume(&self, position: &Position) -> PyResult<State> {
        self.0.resume(&position.0).or_raise().map(State)
    }

    /// So many games, to be stepped together.
    #[pyo3(signature = (size, seed=0, *, threads=None, observations=true))]
    fn batch(
        &self,
        py: Python<'_>,
        size: i128,
        seed: i128,
        threads: Option<i128>,
        observations: bool,
    ) -> PyResult<Batch> {
        let (size, seed) = (whole(size, "a batch's size")?, whole(seed, "a seed")?);
        let threads = threads.map(|threads| whole(threads, "`threads`")).transpose()?;
        let batch = py.detach(|| env::Batch::new(&self.0, size, seed, threads)).or_raise()?;
        Ok(Batch::new(batch, observations))
    }

    fn __getnewargs_ex__<'py>(&self, py: Python<'py>) -> PyResult<((Game,), Bound<'py, PyAny>)> {
        Ok(((self.game(),), self.settings(py)?))
    }

    fn __repr__(&self) -> String {
        let (name, own) = (self.0.game().name(), &self.0);
        format!(
            "<cardlaw.Environment of {name:?} for {}, {} actions, observations of {}>",
            own.players(),
            own.action_count(),
            own.observation_size()
        )
    }
}
