//! From the text of a move to the move, and to what may be said of it. An `asker` is a seat that must learn no secret.

use std::borrow::Cow;

use cardlaw_lang::english::{closest, excerpt, list};
use cardlaw_lang::ids::Seat;
use cardlaw_lang::limits;
use cardlaw_lang::source::normal_form;
use cardlaw_lang::syntax::QUOTES;
use cardlaw_solver::Action;

use crate::answers::{Explanation, Reason};
use crate::error::{Diagnostic, Error};
use crate::position::Position;

impl Position {
    pub(crate) fn why_for(&mut self, text: &str, asker: Option<Seat>) -> Result<Explanation, Error> {
        let text = &*as_typed(text)?;
        if self.is_value(text) {
            return self.explain_value(text, asker);
        }
        let Some((asker, deciding)) = asker.zip(self.deciding()).filter(|(asker, deciding)| asker != deciding) else {
            let readings = self.readings(text, asker)?;
            let action = self.nearest(&readings, asker);
            return self.explain(action, asker);
        };
        let mut outside = Position::new(&self.game, self.start.clone(), self.inner.without_moves(), Default::default());
        // Words that name no seat are the asker's own move.
        let names_seat =
            text.split_whitespace().next().is_some_and(|first| Seat::parse(&first.to_uppercase()).is_some());
        let own = if is_written_in_full(text) || names_seat { text.to_owned() } else { format!("{asker} {text}") };
        let readings = outside.readings(&own, Some(asker))?;
        let action = outside.nearest(&readings, Some(asker));
        if action.player() == Some(deciding) {
            let message = format!("{asker} cannot be told whether a move of {deciding}'s is allowed");
            return Err(Error::request(message, format!("that could give away a hidden card; ask as {deciding}")));
        }
        outside.explain(action, Some(asker))
    }

    /// Whether a text is a value, as opposed to a move.
    pub(crate) fn is_value(&self, text: &str) -> bool {
        has_member(text)
            || text
                .split_once('(')
                .is_some_and(|(name, _)| self.inner.game().schema().functions.find(name.trim()).is_some())
    }

    pub(crate) fn explain_value(&mut self, text: &str, asker: Option<Seat>) -> Result<Explanation, Error> {
        let value = cardlaw_lang::read_value(&self.inner.game().program, text)
            .map_err(|mistakes| Error::Request(Diagnostic::all(&mistakes)))?;
        let answer = self.inner.explain_value(&mut self.solver, &value, asker).map_err(refusal)?;
        let (value, reasons) = answer.ok_or_else(|| {
            Error::request(format!("`{}` depends on something hidden", excerpt(text)), "ask about what you can see")
        })?;
        let reasons = reasons.iter().map(|reason| Reason::new(reason, self.sources())).collect();
        Ok(Explanation { text: text.trim().to_owned(), legal: true, value: Some(value), reasons })
    }

    pub(crate) fn play_as(&mut self, text: &str, asker: Option<Seat>) -> Result<(), Error> {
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
                Error::request(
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
        Error::request(format!("`{}` names no move", excerpt(text)), help)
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

    pub(crate) fn explain(&mut self, action: Action, reader: Option<Seat>) -> Result<Explanation, Error> {
        let answer = self
            .inner
            .explain(&mut self.solver, action, reader)
            .map_err(|fault| Error::fault(&fault, self.sources()))?;
        let reasons = answer.reasons.iter().map(|reason| Reason::new(reason, self.sources())).collect();
        Ok(Explanation { text: self.inner.move_text_for(&action, reader), legal: answer.legal, value: None, reasons })
    }
}

fn refusal(found: cardlaw_lang::diagnostic::Diagnostic) -> Error {
    Error::request(found.message, found.help.unwrap_or_default())
}

fn several(text: &str, moves: impl Iterator<Item = String>) -> Error {
    let choices = list(moves.map(|written| format!("`{written}`")), "or");
    Error::request(format!("`{}` could be several moves", excerpt(text)), format!("write {choices}"))
}

fn as_typed(text: &str) -> Result<Cow<'_, str>, Error> {
    let is_short = text.len() <= limits::TYPED_BYTES;
    is_short.then(|| normal_form(text)).ok_or_else(|| {
        Error::request(format!("this move is longer than {} bytes", limits::TYPED_BYTES), "write one move")
    })
}

/// `Name(…`, as opposed to words.
fn is_written_in_full(text: &str) -> bool {
    text.trim_start()
        .split_once('(')
        .is_some_and(|(name, _)| name.starts_with(char::is_uppercase) && !name.trim_end().contains(' '))
}

/// `"Bear".Power` or `State.Stack`.
fn has_member(text: &str) -> bool {
    let text = text.trim();
    let subject = match text.strip_prefix(QUOTES) {
        Some(quoted) => quoted.split_once(['"', '”', '“', '»']).map(|(_, rest)| rest),
        None => Some(text.trim_start_matches(char::is_alphanumeric)).filter(|_| text.starts_with(char::is_uppercase)),
    };
    subject.and_then(|rest| rest.strip_prefix('.')).is_some_and(|member| member.starts_with(char::is_alphabetic))
}
