//! Loading a game, and what can be asked of it before it starts.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use cardlaw::playtest::{Control, Simulation};
use cardlaw::{Bot, Error, Options, Sources, Start};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict};
use pythonize::pythonize;

use crate::answers::{OrRaise, call, diagnostics, whole};
use crate::position::Position;

/// How often a long run looks for Ctrl-C.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(100);

/// A checked game.
#[pyclass(frozen, module = "cardlaw")]
pub struct Game {
    pub inner: cardlaw::Game,
    /// The files beside it that hold scenarios, if it was loaded by its name.
    source: Option<(String, Options)>,
}

impl From<cardlaw::Game> for Game {
    fn from(inner: cardlaw::Game) -> Game {
        Game { inner, source: None }
    }
}

fn changes(options: Option<&Bound<'_, PyDict>>, bundles: &[PathBuf], decks: &[PathBuf]) -> PyResult<Options> {
    let mut all = Options::default();
    for (name, value) in options.iter().flat_map(|options| options.iter()) {
        let written = value.str()?.to_string();
        all = all.set(
            &name.extract::<String>()?,
            &if value.is_instance_of::<PyBool>() { written.to_lowercase() } else { written },
        );
    }
    let all = bundles.iter().fold(all, |all, bundle| all.with(&bundle.to_string_lossy()));
    Ok(decks.iter().fold(all, |all, list| all.deck(&list.to_string_lossy())))
}

/// A misread file changes the game that is about to be used, so that warning cannot wait to be asked for.
pub fn warn_of_misreading(py: Python<'_>, game: &cardlaw::Game) -> PyResult<()> {
    call(py, "_errors", "warn", (diagnostics(py, &game.reading_warnings())?,)).map(drop)
}

pub fn bot(name: &str) -> PyResult<Bot> {
    name.parse().or_raise()
}

/// Loads a `.law` file, a folder with `game.law`, or a built-in example by its name.
#[pyfunction]
#[pyo3(signature = (game, *, options=None, bundles=Vec::new(), decks=Vec::new()))]
pub fn load(
    py: Python<'_>,
    game: PathBuf,
    options: Option<&Bound<'_, PyDict>>,
    bundles: Vec<PathBuf>,
    decks: Vec<PathBuf>,
) -> PyResult<Game> {
    let (name, options) = (game.to_string_lossy().into_owned(), changes(options, &bundles, &decks)?);
    let inner = py.detach(|| cardlaw::Game::load_with(&name, &options)).or_raise()?;
    warn_of_misreading(py, &inner)?;
    Ok(Game { inner, source: Some((name, options)) })
}

/// Loads a game from texts or bytes in memory, by their paths.
#[pyfunction]
#[pyo3(signature = (files, main="game.law", *, options=None, bundles=Vec::new(), decks=Vec::new()))]
pub fn load_files(
    py: Python<'_>,
    files: BTreeMap<String, Bound<'_, PyAny>>,
    main: &str,
    options: Option<&Bound<'_, PyDict>>,
    bundles: Vec<PathBuf>,
    decks: Vec<PathBuf>,
) -> PyResult<Game> {
    let (mut sources, options) = (Sources::default(), changes(options, &bundles, &decks)?);
    for (path, contents) in &files {
        sources = match contents.cast::<PyBytes>() {
            Ok(bytes) => sources.bytes(path, bytes.as_bytes()),
            Err(_) => sources.text(path, &contents.extract::<String>()?),
        };
    }
    let game = py.detach(|| cardlaw::Game::from_memory(&sources, main, &options)).or_raise()?;
    warn_of_misreading(py, &game)?;
    Ok(game.into())
}

impl Game {
    fn roots(&self) -> Result<Vec<Result<cardlaw::Game, Error>>, Error> {
        let from_files = |(name, options): &(String, Options)| cardlaw::Game::load_roots(name, options);
        self.source.as_ref().map_or_else(|| Ok(vec![Ok(self.inner.clone())]), from_files)
    }
}

#[pymethods]
impl Game {
    /// The name in `define game`.
    #[getter]
    fn name(&self) -> &str {
        self.inner.name()
    }

    /// How many can play.
    #[getter]
    fn players<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (fewest, most) = self.inner.players().into_inner();
        py.import("builtins")?.call_method1("range", (fewest, most + 1))
    }

    /// Every card as it is printed, in the order that observations count them in.
    #[getter]
    fn cards<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.inner.cards())?)
    }

    /// Sentences that are well formed, but probably not what was meant.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        diagnostics(py, &self.inner.warnings())
    }

    /// Sets the game up, and runs it to its first decision. The first shuffle leaves the cards of `deck` on top.
    #[pyo3(signature = (players=None, seed=0, *, deck=Vec::new()))]
    fn start(&self, players: Option<i128>, seed: i128, deck: Vec<String>) -> PyResult<Position> {
        let players = self.inner.seats(players.map(|players| whole(players, "`players`")).transpose()?).or_raise()?;
        self.inner.begin(Start::new(players, whole(seed, "a seed")?).deck(deck)).or_raise().map(Position)
    }

    /// The position at the end of a scenario, which may be in any file of the game's folder.
    fn scenario(&self, py: Python<'_>, name: &str) -> PyResult<Position> {
        let reach = || cardlaw::Game::holding_scenario(&self.roots()?, name)?.begin(Start::scenario(name));
        py.detach(reach).or_raise().map(Position)
    }

    /// Runs the scenarios, as `cardlaw test --json` does.
    fn test<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let run = || self.roots()?.into_iter().map(|root| root?.run_scenarios()).collect::<Result<Vec<_>, _>>();
        Ok(pythonize(py, &py.detach(run).or_raise()?.concat())?)
    }

    /// Plays games between bots, and gives what `cardlaw simulate --json` does.
    #[pyo3(signature = (games=1000, *, bots=vec!["random".to_owned()], players=None, seed=0, stats=false, threads=None, max_decisions=cardlaw::playtest::MAX_DECISIONS.into()))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn simulate<'py>(
        &self,
        py: Python<'py>,
        games: i128,
        bots: Vec<String>,
        players: Option<i128>,
        seed: i128,
        stats: bool,
        threads: Option<i128>,
        max_decisions: i128,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (mut simulation, control) = (Simulation::default(), Control::default());
        (simulation.games, simulation.stats) = (whole(games, "`games`")?, stats);
        simulation.bots = bots.iter().map(|name| bot(name)).collect::<PyResult<_>>()?;
        let settings = &mut simulation.settings;
        settings.players = players.map(|players| whole(players, "`players`")).transpose()?;
        settings.threads = threads.map(|threads| whole(threads, "`threads`")).transpose()?;
        (settings.seed, settings.max_decisions) = (whole(seed, "a seed")?, whole(max_decisions, "`max_decisions`")?);
        let summary = py.detach(|| until_interrupted(&control, || simulation.run(&self.inner, &control)))?;
        Ok(pythonize(py, &summary.or_raise()?)?)
    }

    /// All its files and options as one text, from which `Game.from_json` loads it again.
    fn to_json(&self) -> String {
        self.inner.to_json()
    }

    /// Loads what `to_json` gave.
    #[staticmethod]
    fn from_json(py: Python<'_>, text: &str) -> PyResult<Game> {
        py.detach(|| cardlaw::Game::from_json(text)).or_raise().map(Game::from)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.import("cardlaw._pickling")?.getattr("game")?, (self.inner.to_json(),)))
    }

    fn __repr__(&self) -> String {
        format!("<cardlaw.Game {:?}>", self.inner.name())
    }
}

/// Only the main thread hears of signals, so the work is done on another.
fn until_interrupted<T: Send>(control: &Control, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    std::thread::scope(|scope| {
        let (sender, results) = channel();
        std::thread::Builder::new()
            .stack_size(cardlaw::STACK_BYTES)
            .spawn_scoped(scope, move || _ = sender.send(work()))?;
        loop {
            match results.recv_timeout(BETWEEN_SIGNALS) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => {
                    Python::attach(|py| py.check_signals())
                        .inspect_err(|_| control.stop.store(true, Ordering::Relaxed))?;
                }
                Err(lost) => return Err(std::io::Error::other(lost).into()),
            }
        }
    })
}
