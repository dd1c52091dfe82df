//! Many games, stepped in one call and without the interpreter's lock.

use cardlaw::{Error, ErrorCode, env};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadwriteArray2};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::answers::{OrRaise, call, whole};
use crate::state::State;

/// Games of one environment. Each waits for a seat, since one that ends is followed at once by the next.
#[pyclass(module = "cardlaw")]
pub struct Batch {
    inner: env::Batch,
    observes: bool,
    /// A child that `fork` made has none of the threads, and would wait for them for ever.
    process: u32,
}

impl Batch {
    pub fn new(inner: env::Batch, observes: bool) -> Batch {
        Batch { inner, observes, process: std::process::id() }
    }

    /// The arrays are new each time, so a caller may keep them. Each thread clears its own part of the observations.
    fn advance<'py>(&mut self, py: Python<'py>, actions: Option<&[u32]>) -> PyResult<Bound<'py, PyAny>> {
        self.refuse_other_process()?;
        let (games, environment) = (self.__len__(), self.inner.environment().clone());
        let width = if self.observes { environment.observation_size() } else { 0 };
        let (mut observations, mut masks): (PyReadwriteArray2<f32>, PyReadwriteArray2<bool>) =
            call(py, "_observations", "buffers", (games, width, environment.action_count()))?.extract()?;
        let (rows, flags) = (observations.as_slice_mut()?, masks.as_slice_mut()?);
        let step = py.detach(|| match actions {
            Some(actions) => self.inner.step(actions, rows, flags),
            None => self.inner.observe(rows, flags),
        });
        let step = step.or_raise()?;
        let fields = (
            PyArray1::from_iter(py, step.seats.into_iter().map(|seat| seat as i64)),
            observations.as_any(),
            masks.as_any(),
            PyArray1::from_vec(py, step.rewards).reshape([games, environment.players()])?,
            PyArray1::from_vec(py, step.finished),
            PyArray1::from_vec(py, step.cut_off),
        );
        call(py, "_observations", "Step", fields)
    }

    fn refuse_other_process(&self) -> PyResult<()> {
        let refusal =
            || Error::new(ErrorCode::BadRequest, "this batch was made in another process", "make one in each");
        (self.process == std::process::id()).then_some(()).ok_or_else(refusal).or_raise()
    }
}

#[pymethods]
impl Batch {
    /// How the games stand, with no step made.
    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.advance(py, None)
    }

    /// A legal action for each game, chosen evenly.
    fn random_actions<'py>(&mut self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.inner.random_actions().into_iter().map(i64::from))
    }

    /// Applies an action in each game.
    fn step<'py>(&mut self, actions: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = actions.py();
        let actions: PyReadonlyArray1<i64> = call(py, "_observations", "actions", (actions,))?.extract()?;
        let actions: Vec<u32> =
            actions.as_array().iter().map(|&id| whole(id.into(), "an action")).collect::<PyResult<_>>()?;
        self.advance(py, Some(&actions))
    }

    fn __len__(&self) -> usize {
        self.inner.states().len()
    }

    /// A fork of one game as it stands.
    fn __getitem__(&self, index: isize) -> PyResult<State> {
        let index = if index < 0 { self.__len__().checked_add_signed(index) } else { Some(index as usize) };
        let state = index.and_then(|index| self.inner.states().nth(index));
        state.cloned().map(State).ok_or_else(|| PyIndexError::new_err("the batch has no such game"))
    }
}
