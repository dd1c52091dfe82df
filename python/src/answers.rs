//! Errors, explanations and diagnostics, as the classes that the package's Python defines.

use cardlaw::{Diagnostic, Error, ErrorCode, Explanation};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pythonize::pythonize;

/// Calls a function or a class of one of the package's own modules.
pub fn call<'py>(
    py: Python<'py>,
    module: &str,
    name: &str,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    // An import of a module that is loaded already still takes a microsecond or two.
    static PACKAGE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    PACKAGE
        .get_or_try_init(py, || py.import("cardlaw").map(Bound::unbind))?
        .bind(py)
        .getattr(module)?
        .getattr(name)?
        .call1(arguments)
}

pub fn explanation<'py>(py: Python<'py>, own: &Explanation) -> PyResult<Bound<'py, PyAny>> {
    call(py, "_answers", "explanation", (pythonize(py, own)?, own.to_string()))
}

pub fn diagnostics<'py>(py: Python<'py>, all: &[Diagnostic]) -> PyResult<Vec<Bound<'py, PyAny>>> {
    all.iter().map(|own| call(py, "_answers", "diagnostic", (pythonize(py, own)?, own.to_string()))).collect()
}

fn exception<'py>(py: Python<'py>, error: &Error) -> PyResult<Bound<'py, PyAny>> {
    let class = match error {
        Error::Illegal(refusal) => {
            return call(py, "_errors", "IllegalMove", (error.to_string().trim_end(), explanation(py, refusal)?));
        }
        Error::Mistakes(_) => "RulesError",
        Error::Fault(_) => "Fault",
        _ => "RequestError",
    };
    // A request that makes no sense has no source to show, and reads best in one line.
    let text = if let Error::Request(_) = error { error.in_words() } else { error.to_string() };
    call(py, "_errors", class, (text.trim_end(), diagnostics(py, error.diagnostics())?))
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| {
            Python::attach(|py| exception(py, &error).map_or_else(|failure| failure, PyErr::from_value))
        })
    }
}

/// A seat, a seed or a count, which Python could give as any integer.
pub fn whole<T: TryFrom<i128>>(number: i128, what: &str) -> PyResult<T> {
    let refusal =
        || Error::new(ErrorCode::InvalidValue, format!("{what} cannot be {number}"), "give a whole number from 0 up");
    T::try_from(number).map_err(|_| refusal()).or_raise()
}

pub fn seat(seat: Option<i128>) -> PyResult<Option<usize>> {
    seat.map(|seat| whole(seat, "a seat")).transpose()
}
