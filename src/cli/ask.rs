//! The questions about one position: `legal`, `why`, `query` and `rules`.

use cardlaw::text::seat_name;
use cardlaw::{Error, Position, Rule};
use serde_json::json;

use super::output::{Outcome, Output};
use super::setup::{AskerArgs, PositionArgs};

/// How a game stands, as `legal --json` and the pipe give it.
pub fn status(position: &mut Position) -> serde_json::Value {
    let (moves, reasons) = (position.legal_moves(), position.why_stalled());
    let winners: Vec<String> = position.winners().into_iter().map(seat_name).collect();
    json!({
        "over": moves.is_empty(),
        "stalled": !reasons.is_empty(),
        "player": position.to_move().map(seat_name),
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
        Some(ending) => ending.into_rendered(),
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
    let decks = position.game().why_decks();
    if let (Some(first), "" | "deck" | "decks") = (decks.first(), action.trim()) {
        out.answer(first, || decks.iter().map(|deck| deck.rendered()).collect())?;
        return Ok(decks.iter().all(|deck| deck.legal).into());
    }

    let explanation = position.why_for(asker.seat(&position)?, action)?;
    out.answer(&explanation, || if is_plain { explanation.for_player() } else { explanation.rendered() })?;
    Ok(explanation.legal.into())
}

pub fn query(arguments: &PositionArgs, condition: &str, out: &mut Output) -> Outcome {
    let solutions = arguments.position(out)?.query(condition)?;
    out.answer(&solutions, || solutions.to_string())?;
    Ok(solutions.holds.into())
}

pub fn rules(arguments: &PositionArgs, asker: &AskerArgs, out: &mut Output) -> Outcome {
    let position = arguments.position(out)?;
    let rules = position.rules(asker.seat(&position)?)?;
    out.answer(&json!({ "rules": rules }), || Rule::list(&rules).into_rendered())?;
    Ok(true.into())
}
