//! A game in progress, with its log, its explanations and its undo.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use cardlaw::Value;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use pythonize::pythonize;

use crate::answers::{OrRaise, call, explanation, seat, whole};
use crate::game::{Game, bot, warn_of_misreading};

/// A legal move. Two are equal if they are written alike.
#[pyclass(frozen, eq, module = "cardlaw")]
#[derive(PartialEq)]
pub struct Move(cardlaw::Move);

fn plain<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Seat(seat) => seat.into_bound_py_any(py),
        other => Ok(pythonize(py, other)?),
    }
}

#[pymethods]
impl Move {
    /// Such as `Play(P1, "QS")`.
    #[getter]
    fn text(&self) -> &str {
        &self.0.text
    }

    /// Such as `Play`.
    #[getter]
    fn operation(&self) -> &str {
        &self.0.operation
    }

    /// The player first. A seat is its number, and a card, a tag or a zone its name.
    #[getter]
    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.0.arguments.iter().map(|value| plain(py, value)).collect()
    }

    /// Its number in the game's action space.
    #[getter]
    fn id(&self) -> Option<u32> {
        self.0.id
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.text.hash(&mut hasher);
        hasher.finish()
    }

    /// It is pickled as its text, which `play` and `why` take in its place.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyAny>, (&str,)) {
        (py.get_type::<PyString>().into_any(), (&self.0.text,))
    }

    fn __str__(&self) -> &str {
        &self.0.text
    }

    fn __repr__(&self) -> String {
        format!("<cardlaw.Move {}>", self.0.text)
    }
}

/// A game in progress. Seats are counted from 0, so `P1` is 0.
#[pyclass(module = "cardlaw")]
pub struct Position(pub cardlaw::Position);

#[pymethods]
impl Position {
    /// Opens what `save` gave, with every move there to undo.
    #[staticmethod]
    fn load(py: Python<'_>, save: &str) -> PyResult<Position> {
        py.detach(|| cardlaw::Position::load(save)).or_raise().map(Position)
    }

    /// Opens a save that `save_file` or the command wrote.
    #[staticmethod]
    fn load_file(py: Python<'_>, path: PathBuf) -> PyResult<Position> {
        let position = py.detach(|| cardlaw::Position::load_file(path)).or_raise()?;
        warn_of_misreading(py, position.game())?;
        Ok(Position(position))
    }

    /// Its game.
    #[getter]
    fn game(&self) -> Game {
        self.0.game().clone().into()
    }

    /// How many play.
    #[getter]
    fn players(&self) -> usize {
        self.0.players()
    }

    /// The seat that decides, or `None` if nobody has a move.
    #[getter]
    fn player(&self) -> Option<usize> {
        self.0.to_move()
    }

    /// Whether nobody has a move. `status` says why.
    #[getter]
    fn is_over(&self) -> bool {
        self.0.to_move().is_none()
    }

    /// `deciding`, `finished`, `stalled` or `failed`.
    #[getter]
    fn status(&self) -> &'static str {
        self.0.status().name()
    }

    /// By seat. They are whole numbers, unless the game's have fractions.
    #[getter]
    fn scores<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.json_scores())?)
    }

    /// The seats that won, once the game is finished.
    #[getter]
    fn winners(&self) -> Vec<usize> {
        self.0.winners()
    }

    /// The texts of the moves so far.
    #[getter]
    fn history(&self) -> Vec<&str> {
        self.0.history().map(|(_, text)| text).collect()
    }

    /// In a stable order. Copies of a card that nothing tells apart give one move.
    fn legal_moves(&self) -> Vec<Move> {
        self.0.legal_moves().into_iter().map(Move).collect()
    }

    /// Makes a move, given as a `Move`, an id, its text, or loose words such as `play oak arm`.
    fn play(&mut self, r#move: &Bound<'_, PyAny>) -> PyResult<()> {
        if let Ok(listed) = r#move.cast::<Move>() {
            self.0.play_move(&listed.get().0).or_raise()
        } else if let Ok(text) = r#move.cast::<PyString>() {
            self.0.play(&text.to_cow()?).or_raise()
        } else {
            let id = r#move.extract().map_err(|_| PyTypeError::new_err("a move is a Move, a str or an int"))?;
            self.0.play_id(whole(id, "an action")?).or_raise()
        }
    }

    /// Why a move is legal or not, or how a value, a card, a rule or a line of the log came about. With a seat, it
    /// tells nothing that is hidden from that seat.
    #[pyo3(signature = (question, seat=None))]
    fn why<'py>(&mut self, question: &Bound<'py, PyAny>, seat: Option<i128>) -> PyResult<Bound<'py, PyAny>> {
        let text = match question.cast::<Move>() {
            Ok(listed) => listed.get().0.text.clone(),
            Err(_) => question.extract()?,
        };
        let answer = self.0.why_for(self::seat(seat)?, &text);
        explanation(question.py(), &answer.or_raise()?)
    }

    /// Takes back the last move, and gives whether there was one.
    fn undo(&mut self) -> bool {
        self.0.undo()
    }

    /// An independent copy.
    fn fork(&self) -> Position {
        Position(self.0.clone())
    }

    /// All that one seat knows, and nothing else.
    fn view<'py>(&self, py: Python<'py>, seat: i128) -> PyResult<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.seat_view(whole(seat, "a seat")?).or_raise()?)?)
    }

    /// The game so far as one seat is told it, or with no seat, with nothing hidden.
    #[pyo3(signature = (seat=None))]
    fn log(&self, seat: Option<i128>) -> PyResult<Vec<String>> {
        self.0.log(self::seat(seat)?).or_raise()
    }

    /// The table as text, for one seat, or with no seat, with nothing hidden.
    #[pyo3(signature = (seat=None))]
    fn table(&self, seat: Option<i128>) -> PyResult<String> {
        Ok(self.0.table_text(self::seat(seat)?).or_raise()?.to_string())
    }

    /// One seat's view of the table, for a notebook to display.
    fn show<'py>(this: &Bound<'py, Self>, seat: i128) -> PyResult<Bound<'py, PyAny>> {
        call(this.py(), "_notebook", "Table", (this, seat))
    }

    /// Each way to make a condition hold, by its free names. One with no free name gives one empty binding if it holds.
    fn query<'py>(&self, py: Python<'py>, condition: &str) -> PyResult<Bound<'py, PyAny>> {
        let mut solutions = py.detach(|| self.0.query(condition)).or_raise()?;
        if solutions.holds && solutions.bindings.is_empty() {
            solutions.bindings.push(Default::default());
        }
        Ok(pythonize(py, &solutions.bindings)?)
    }

    /// What a bot would play: `random`, `search:N`, a bot of the game, or a trained file.
    #[pyo3(signature = (bot="search:200", seed=0))]
    fn choose(&mut self, py: Python<'_>, bot: &str, seed: i128) -> PyResult<Move> {
        let (bot, seed) = (self::bot(bot)?, whole(seed, "a seed")?);
        py.detach(|| self.0.choose(&bot, seed)).or_raise().map(Move)
    }

    /// The game so far as JSON, with its rules. It gives away every hidden card.
    fn save(&self) -> String {
        self.0.save()
    }

    /// Writes a save whole or not at all. It replaces an earlier save, and no other file.
    fn save_file(&self, path: PathBuf) -> PyResult<()> {
        self.0.save_file(path).or_raise()
    }

    fn __copy__(&self) -> Position {
        self.fork()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Position {
        self.fork()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.import("cardlaw._pickling")?.getattr("position")?, (self.0.save(),)))
    }

    fn __str__(&self) -> PyResult<String> {
        Ok(self.0.table_text(self.0.to_move()).or_raise()?.to_string())
    }

    fn __repr__(&self) -> String {
        let status = self
            .0
            .to_move()
            .map_or(self.status().to_owned(), |seat| format!("{} to move", cardlaw::text::seat_name(seat)));
        format!(
            "<cardlaw.Position of {:?}, after {}, {status}>",
            self.0.game().name(),
            cardlaw::text::count(self.0.moves_made(), "move")
        )
    }

    fn _repr_html_<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let seat = this.try_borrow()?.0.last_to_decide();
        Position::show(this, seat as i128)?.call_method0("_repr_html_")
    }
}
