//! A position as text, for a terminal.

mod layout;

use cardlaw_solver::{Action, TableView};
pub(crate) use layout::table;

use crate::{Error, Hint, Move, Position, Text};

/// One seat's sight of a position, in the texts that `cardlaw play` shows. A move's number is its place among
/// [`Position::legal_moves`], counted from 1.
pub struct Screen<'a> {
    position: &'a Position,
    view: TableView,
    /// There are none for a seat that is not deciding, since they could give away a card.
    moves: Vec<Action>,
}

impl Position {
    /// What a seat sees, or everything.
    pub fn screen(&self, seat: Option<usize>) -> Result<Screen<'_>, Error> {
        let view = self.inner.table(self.reader(seat)?);
        let moves = if seat.is_none() || seat == self.to_move() { self.inner.shown_moves() } else { Vec::new() };
        Ok(Screen { position: self, view, moves })
    }

    /// The [`Screen::table`] of a seat, or with nothing hidden.
    pub fn table_text(&self, seat: Option<usize>) -> Result<Text, Error> {
        Ok(Text(layout::table(&self.inner.table(self.reader(seat)?))))
    }
}

impl Screen<'_> {
    /// The phase, the zones, the stack and the open panels.
    pub fn table(&self) -> Text {
        Text(layout::table(&self.view))
    }

    /// The question, and the numbered moves. It is empty if the seat has nothing to decide.
    pub fn menu(&self) -> Text {
        match self.position.deciding() {
            Some(seat) if !self.moves.is_empty() => {
                Text(layout::menu(&self.position.inner, &self.view, seat, &self.moves))
            }
            _ => Text::default(),
        }
    }

    /// Each move of the menu as a player would type it.
    pub fn move_words(&self) -> Vec<String> {
        self.moves.iter().map(|action| self.position.inner.move_words(action)).collect()
    }

    /// Some of the menu's moves, with their numbers.
    pub fn moves(&self, some: &[Move]) -> Text {
        let some: Vec<Action> = some.iter().map(|own| own.action).collect();
        Text(layout::moves(&self.position.inner, &self.moves, &some))
    }

    /// Hints for this decision, each with the number of its move.
    pub fn hints(&self, hints: &[Hint]) -> Text {
        Text(layout::hint(&self.moves, hints))
    }

    /// What the seat has been told in this turn.
    pub fn messages(&self) -> &[String] {
        &self.view.messages
    }

    /// The panels whose titles hold these words.
    pub fn panels(&self, words: &str) -> Result<Text, Error> {
        layout::panels_called(&self.view, words).map(Text)
    }

    /// What is printed on the cards that can be seen in the players' zones.
    pub fn cards(&self) -> Text {
        Text(layout::visible_cards(&self.position.inner, &self.view))
    }

    /// What is printed on the card of this name, or else on those whose names hold it.
    pub fn card(&self, name: &str) -> Result<Text, Error> {
        layout::cards_called(&self.position.inner, name).map(Text)
    }
}
