//! What a page asks about a position. Nothing here changes the game.

use cardlaw_lang::ids::Seat;
use cardlaw_lang::value::Value as Thing;
use cardlaw_solver::{Action, Viewer};
use serde_json::{Value, json};

use crate::error::ErrorCode;
use crate::table::play::legal_move;
use crate::table::scene::{Scene, Token, number_in};
use crate::{Error, Position};

/// The text of the same move with another number in it.
fn with_number(scene: &mut Scene, text: &str, number: Option<i64>) -> Result<String, Error> {
    let Some(number) = number else { return Ok(text.to_owned()) };
    let action = legal_move(&mut scene.position.clone(), text, scene.reader())?;
    let changed = number_in(scene.position.inner.game().schema(), &action).zip(Thing::from_number(number));
    let (at, number) = changed
        .ok_or_else(|| Error::new(ErrorCode::IllegalMove, "that move takes no such number", "send it without one"))?;
    Ok(scene.position.inner.move_text(&action.with(at, number)))
}

/// The move that the page has named, and its text in full.
pub fn legal(mut scene: Scene, text: &str, number: Option<i64>) -> Result<(Action, String), Error> {
    let (text, reader) = (with_number(&mut scene, text, number)?, scene.reader());
    let action = legal_move(&mut scene.position, &text, reader)?;
    Ok((action, scene.position.inner.move_text(&action)))
}

pub fn why(mut scene: Scene, text: Option<String>, number: Option<i64>, pointed: &[Token]) -> Result<Value, Error> {
    let reader = scene.reader();
    let readings = match text {
        Some(text) => {
            let text = with_number(&mut scene, &text, number)?;
            scene.position.readings(&text, reader)?
        }
        None => {
            let things: Vec<Thing> = scene.things(pointed)?.iter().map(|things| things[0]).collect();
            attempts(&scene.position, &things, reader)
        }
    };
    if readings.is_empty() {
        let plain = "No move of this game takes it.";
        return Ok(
            json!({ "why": { "words": "use this", "legal": false, "plain": plain, "reasons": [], "remedies": [] } }),
        );
    }
    let action = scene.position.nearest(&readings, reader);
    let mut why = json!(scene.position.explain(action, reader)?);
    why["words"] = scene.position.inner.move_words_for(&action, reader).into();
    Ok(json!({ "why": why }))
}

/// A zone that is for one value of a tag may be pointed at for that value, as a column is.
fn attempts(position: &Position, things: &[Thing], reader: Option<cardlaw_lang::ids::Seat>) -> Vec<Action> {
    let as_tag = |&thing: &Thing| {
        thing.zone().and_then(|zone| position.inner.game().schema().zone_kind(zone).tag).map_or(thing, Thing::from)
    };
    let attempts = position.inner.attempts_with(things, reader);
    if attempts.is_empty() {
        position.inner.attempts_with(&things.iter().map(as_tag).collect::<Vec<_>>(), reader)
    } else {
        attempts
    }
}

pub fn past(mut position: Position, viewer: Option<Viewer>, about: &str) -> Result<Value, Error> {
    let reader = match viewer {
        Some(Viewer::Seat(seat)) => Some(seat),
        Some(Viewer::Designer) => None,
        Some(Viewer::Public) | None => return Ok(json!({})),
    };
    Ok(json!({ "past": position.why_for(reader.map(Seat::index), about)? }))
}

/// Only a text that the game was loaded from, and never a path on the disk.
pub fn source(position: &Position, name: &str) -> Result<Value, Error> {
    let sources = position.sources();
    let found = sources.files().find(|(_, file)| file.name == name);
    let (id, file) = found
        .ok_or_else(|| Error::new(ErrorCode::UnknownName, "the game has no such file", "name one that it imports"))?;
    Ok(json!({ "source": sources.numbered_lines(id).zip(file.text.lines()).collect::<Vec<_>>() }))
}
