//! From the text of a move to the move. An `asker` is a seat that must learn no secret.

use std::borrow::Cow;

use cardlaw_lang::english::{closest, excerpt, list};
use cardlaw_lang::ids::Seat;
use cardlaw_lang::limits;
use cardlaw_lang::source::normal_form;
use cardlaw_solver::Action;

use crate::error::{Diagnostic, Error, ErrorCode};
use crate::{Move, Position};

impl Position {
    /// Makes a move, written as for [`Position::why`], and runs on to the next decision.
    ///
    /// ```
    /// let mut position = cardlaw::Game::load("leduc")?.start(2, 1)?;
    /// assert!(matches!(position.play("Raise(P2)"), Err(cardlaw::Error::Illegal(_))));
    /// position.play("raise")?;
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn play(&mut self, action: &str) -> Result<(), Error> {
        self.play_for(action, None)
    }

    /// The same for a seat, so that no error depends on what is hidden from it. The seat must be the one to decide.
    pub fn play_as(&mut self, seat: usize, action: &str) -> Result<(), Error> {
        let asker = self.seat(seat)?;
        self.refuse_outsider(Some(asker))?;
        self.play_for(action, Some(asker))
    }

    /// The legal moves that some words could mean, for a prompt to ask "which?" if there are several. If there is none,
    /// the error says why. With a `seat`, it is as for [`Position::play_as`].
    pub fn read_move(&mut self, seat: Option<usize>, text: &str) -> Result<Vec<Move>, Error> {
        let asker = self.reader(seat)?;
        self.refuse_outsider(asker)?;
        let mut readings = self.readings(text, asker)?;
        // Sets are not listed, so there would be no list to choose from.
        if readings.len() > 1 && readings.iter().any(|reading| reading.set().is_some()) {
            self.refuse_several(text, &readings)?;
        }
        let legal = self.legal_among(&readings);
        if legal.len() > 1 {
            let listed = self.inner.shown_moves();
            readings.retain(|reading| listed.contains(reading) || legal.contains(reading));
        } else {
            readings = vec![self.legal_reading(&readings, asker)?];
        }
        Ok(Move::all(&self.inner, &readings))
    }

    /// Whether the deciding seat could mean a legal move by these words. A prompt's commands give way to such a move.
    pub fn names_a_move(&self, text: &str) -> bool {
        let mut position = self.clone();
        position.readings(text, self.deciding()).is_ok_and(|readings| !position.legal_among(&readings).is_empty())
    }

    /// Even whether a move of the deciding seat's is legal could give one of its cards away.
    pub(crate) fn refuse_outsider(&self, asker: Option<Seat>) -> Result<(), Error> {
        match asker.zip(self.deciding()) {
            Some((asker, deciding)) if asker != deciding => Err(Error::new(
                ErrorCode::WrongMoment,
                format!("the game is waiting for {deciding}, not for {asker}"),
                format!("play as {deciding}"),
            )),
            _ => Ok(()),
        }
    }

    pub(crate) fn play_for(&mut self, text: &str, asker: Option<Seat>) -> Result<(), Error> {
        let readings = self.readings(text, asker)?;
        self.refuse_several(text, &readings)?;
        let action = self.legal_reading(&readings, asker)?;
        self.play_legal(action)
    }

    /// Loose words must fit one legal move alone.
    pub(crate) fn refuse_several(&self, text: &str, readings: &[Action]) -> Result<(), Error> {
        let legal = self.legal_among(readings);
        if legal.len() > 1 && !is_written_in_full(text) {
            return Err(several(text, legal.iter().map(|reading| self.inner.move_text(reading))));
        }
        Ok(())
    }

    /// The moves that `text` could mean. There is at least one.
    pub(crate) fn readings(&mut self, text: &str, asker: Option<Seat>) -> Result<Vec<Action>, Error> {
        let text = &*as_typed(text)?;
        if !is_written_in_full(text) {
            // `play(p1, "cat")` is the words `p1 play cat`.
            let reordered = text.split_once('(').and_then(|(name, rest)| {
                rest.split_once([',', ')']).map(|(seat, rest)| format!("{seat} {name} {rest}"))
            });
            for words in [text].into_iter().chain(reordered.as_deref()) {
                let sets = self.inner.typed_sets(words, asker).map_err(refusal)?;
                if !sets.is_empty() {
                    return Ok(sets);
                }
            }
            let mut tries =
                [text].into_iter().chain(reordered.as_deref()).map(|words| self.inner.typed_readings(words, asker));
            let found = tries.find(|found| !found.is_empty()).unwrap_or_default();
            let turned = found.iter().find_map(|own| Some([*own, self.inner.turned_round(text, own, asker)?]));
            if let Some(ways) = turned {
                return Err(several(text, ways.iter().map(|way| self.inner.move_text_for(way, asker))));
            }
            return if found.is_empty() { Err(self.names_no_move(text)) } else { Ok(found) };
        }
        let written = cardlaw_lang::read_move(&self.inner.game().program, text)
            .map_err(|mistakes| Error::Request(Diagnostic::all(&mistakes)))?;
        if asker.is_some_and(|seat| !self.inner.is_open_to(&written, seat)) {
            let listed = self.inner.moves().iter().find(|action| self.inner.move_text(action) == text.trim());
            return listed.map(|action| vec![*action]).ok_or_else(|| {
                Error::new(
                    ErrorCode::HiddenInformation,
                    "working this move out could give away a hidden card",
                    "name a card that you know of, and no zone that you cannot see",
                )
            });
        }
        self.inner.readings(&written).map_err(refusal)
    }

    fn names_no_move(&self, text: &str) -> Error {
        let example =
            self.inner.shown_moves().first().map(|action| {
                format!(", as in `{}` or `{}`", self.inner.move_words(action), self.inner.move_text(action))
            });
        let cards = &self.inner.game().schema().cards;
        let near = [text, text.split_once(' ').map_or("", |(_, rest)| rest)]
            .into_iter()
            .find_map(|part| closest(part.trim(), cards.names()));
        let help = near.map_or_else(
            || format!("write an operation and its arguments{}", example.unwrap_or_default()),
            |card| format!("did you mean the card `{card}`?"),
        );
        Error::new(ErrorCode::UnknownName, format!("`{}` names no move", excerpt(text)), help)
    }

    /// The legal readings that are worth asking a player to choose between.
    pub(crate) fn legal_among(&self, readings: &[Action]) -> Vec<Action> {
        let mut legal = self.inner.shown_moves();
        legal.retain(|legal| readings.contains(legal));
        self.inner.merge_near_twins(&mut legal);
        // A move with its whole set is never listed.
        let is_legal =
            |set: &&Action| self.inner.explain(&mut Default::default(), **set, None).is_ok_and(|answer| answer.legal);
        legal.extend(readings.iter().filter(|reading| reading.set().is_some()).filter(is_legal));
        legal
    }

    /// The reading to play, or why none can be.
    pub(crate) fn legal_reading(&mut self, readings: &[Action], reader: Option<Seat>) -> Result<Action, Error> {
        let action = self.nearest(readings, reader);
        if self.inner.moves().contains(&action) {
            return Ok(action);
        }
        // A twin of a listed move is legal without being listed.
        let explanation = self.explain(action, reader)?;
        if explanation.legal { Ok(action) } else { Err(Error::Illegal(explanation)) }
    }

    pub(crate) fn nearest(&mut self, readings: &[Action], reader: Option<Seat>) -> Action {
        self.inner.nearest(&mut self.solver, readings, reader).unwrap_or_default()
    }
}

pub fn refusal(found: cardlaw_lang::diagnostic::Diagnostic) -> Error {
    Error::new(found.code, found.message, found.help.unwrap_or_default())
}

fn several(text: &str, moves: impl Iterator<Item = String>) -> Error {
    let choices = list(moves.map(|written| format!("`{written}`")), "or");
    Error::new(ErrorCode::Ambiguous, format!("`{}` could be several moves", excerpt(text)), format!("write {choices}"))
}

pub fn as_typed(text: &str) -> Result<Cow<'_, str>, Error> {
    let is_short = text.len() <= limits::TYPED_BYTES;
    is_short.then(|| normal_form(text)).ok_or_else(|| {
        Error::new(
            ErrorCode::OverLimit,
            format!("this move is longer than {} bytes", limits::TYPED_BYTES),
            "write one move",
        )
    })
}

/// `Name(…`, as opposed to words.
pub fn is_written_in_full(text: &str) -> bool {
    text.trim_start()
        .split_once('(')
        .is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && !name.trim_end().contains(' '))
}
