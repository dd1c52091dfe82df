//! The questions about one position: `legal`, `why`, `query` and `rules`.

use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::Parameter;
use cardlaw_lang::value::Value;
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::{AskerArgs, PositionArgs};
use crate::{Error, Position, Rule};

/// How a game stands, as `legal --json` and the pipe give it.
pub fn status(position: &mut Position) -> serde_json::Value {
    let (moves, reasons) = (position.legal_moves(), position.why_stalled());
    let winners: Vec<String> = position.inner.winners().map(|seat| seat.to_string()).collect();
    json!({
        "over": moves.is_empty(),
        "stalled": !reasons.is_empty(),
        "player": position.deciding().map(|seat| seat.to_string()),
        "scores": position.json_scores(),
        "winners": winners,
        "moves": moves,
        "reasons": reasons,
    })
}

pub fn legal(arguments: &PositionArgs, out: &mut Output) -> Outcome {
    let mut position = arguments.position(out)?;
    let moves = position.legal_moves();
    out.answer(&status(&mut position), || match position.ending() {
        Some(ending) => ending.rendered().to_owned(),
        None => moves.iter().map(|action| format!("{}\n", action.text)).collect(),
    })?;
    Ok((!moves.is_empty()).into())
}

pub fn why(arguments: &PositionArgs, asker: &AskerArgs, action: &str, is_plain: bool, out: &mut Output) -> Outcome {
    let mut position = match arguments.position(out) {
        Err(Error::Illegal(deck)) if deck.about == "deck" => {
            return Ok(out.answer(&deck, || deck.rendered()).map(|()| false.into())?);
        }
        position => position?,
    };
    let decks = position.game.why_decks();
    if let (Some(first), "" | "deck" | "decks") = (decks.first(), action.trim()) {
        out.answer(first, || decks.iter().map(|deck| deck.rendered()).collect())?;
        return Ok(decks.iter().all(|deck| deck.legal).into());
    }

    let explanation = position.why_for(action, asker.seat(&position)?)?;
    out.answer(&explanation, || if is_plain { explanation.for_player() } else { explanation.rendered() })?;
    Ok(explanation.legal.into())
}

pub fn query(arguments: &PositionArgs, condition: &str, out: &mut Output) -> Outcome {
    let position = arguments.position_with(0, Some(condition), out)?;
    let schema = position.inner.game().schema();
    let (names, rows) = position.inner.answers().map_err(|fault| Error::fault(&fault, position.sources()))?;
    let binding = |row: &Vec<Value>| -> serde_json::Map<_, _> {
        names.iter().zip(row).map(|(name, value)| (name.name.clone(), schema.show(*value, name.sort).into())).collect()
    };
    let spell = |(name, &value): (&Parameter, &Value)| {
        let copy = value.item().filter(|&item| schema.cards[schema.card_of(item)].has_copies());
        let place = copy.map(|copy| format!(" in {}", schema.zone_path(position.inner.location(copy))));
        let spelt = position.inner.entry_text(value).unwrap_or_else(|| schema.spell(value, name.sort));
        format!("{} = {spelt}{}", name.name, place.unwrap_or_default())
    };
    let bindings: Vec<_> = rows.iter().filter(|_| !names.is_empty()).map(binding).collect();
    out.answer(&json!({ "holds": !rows.is_empty(), "bindings": bindings }), || match bindings.is_empty() {
        true => (!rows.is_empty()).to_string(),
        false => {
            rows.iter().map(|row| names.iter().zip(row).map(spell).collect::<Vec<_>>().join(", ") + "\n").collect()
        }
    })?;
    Ok((!rows.is_empty()).into())
}

pub fn rules(arguments: &PositionArgs, asker: &AskerArgs, out: &mut Output) -> Outcome {
    let position = arguments.position(out)?;
    let rules = position.rules(asker.seat(&position)?.map(Seat::index))?;
    out.answer(&json!({ "rules": rules }), || Rule::list(&rules).rendered().to_owned())?;
    Ok(true.into())
}
