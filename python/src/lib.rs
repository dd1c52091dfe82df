//! `cardlaw._native`: the library's public items as Python classes. `package/cardlaw/_native.pyi` has their types.

mod answers;
mod batch;
mod environment;
mod game;
mod position;
mod state;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::batch::Batch;
    #[pymodule_export]
    use crate::environment::Environment;
    #[pymodule_export]
    use crate::game::{Game, load, load_files};
    #[pymodule_export]
    use crate::position::{Move, Position};
    #[pymodule_export]
    use crate::state::State;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command on these arguments, of which the first is its own name, and gives its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| cardlaw::run_command_with(arguments))
    }
}
