//! The questions about one position: `legal`, `why`, `query` and `rules`.

use cardlaw_lang::english::list;
use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::Parameter;
use cardlaw_lang::value::Value;
use cardlaw_solver::RuleInForce;
use serde_json::json;

use super::output::{BOLD, DIM, Outcome, Output};
use super::setup::{AskerArgs, PositionArgs};
use crate::answers::render_reasons;
use crate::{Error, Position, Status};

/// How a game that offers no move has ended.
pub fn ending(position: &mut Position) -> String {
    if let Status::Stalled(seat) = position.status() {
        return render_reasons(
            &format!("The game is stalled: {} has no legal move.", Seat::at(seat)),
            &position.why_stalled(),
        );
    }
    let winners = position.winners();
    let result = match winners.len() {
        0 if position.inner.players() == 1 => "P1 loses".to_owned(),
        0 => "Nobody wins".to_owned(),
        count => format!(
            "{} {}",
            list(winners.into_iter().map(|seat| Seat::at(seat).to_string()), "and"),
            if count == 1 { "wins" } else { "share the win" }
        ),
    };
    let schema = position.inner.game().schema();
    let score = |(seat, score): (usize, i64)| format!("{} {}", Seat::at(seat), schema.show_score(score));
    let scores: Vec<String> = position.inner.scores().enumerate().map(score).collect();
    let scores = if position.inner.game().code().keeps_score() {
        format!(" Scores: {}.", scores.join(", "))
    } else {
        String::new()
    };
    format!("The game is over. {result}.{scores}")
}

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
    out.answer(&status(&mut position), || {
        if moves.is_empty() {
            ending(&mut position)
        } else {
            moves.iter().map(|action| format!("{}\n", action.text)).collect()
        }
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

/// The rules in force, under a heading for each name and origin.
pub fn rule_list(position: &Position, rules: &[RuleInForce]) -> String {
    let group = |alike: &[RuleInForce]| {
        let origin = alike[0].origin.clone().unwrap_or_else(|| "from the game".to_owned());
        let heading = alike[0].name.as_ref().map_or_else(
            || format!("{BOLD}Unnamed{BOLD:#}, {origin}"),
            |name| format!("{BOLD}{name}{BOLD:#}, {origin}"),
        );
        alike.iter().fold(heading + "\n", |text, rule| {
            format!("{text}  {}  {DIM}{}{DIM:#}\n", rule.text, position.sources().place(rule.span))
        })
    };
    let groups: String = rules.chunk_by(|a, b| (&a.name, &a.origin) == (&b.name, &b.origin)).map(group).collect();
    if groups.is_empty() { "No rules are in force.".to_owned() } else { groups }
}

pub fn rule_entry(position: &Position, rule: &RuleInForce) -> serde_json::Value {
    let (file, line) = (&position.sources().file(rule.span.file).name, position.sources().line(rule.span));
    json!({ "rule": rule.name, "kind": rule.kind, "text": rule.text, "origin": rule.origin, "file": file, "line": line })
}

pub fn rules(arguments: &PositionArgs, asker: &AskerArgs, out: &mut Output) -> Outcome {
    let position = arguments.position(out)?;
    let rules = position.inner.rules_in_force(asker.seat(&position)?);
    let entry = |rule: &RuleInForce| rule_entry(&position, rule);
    out.answer(&json!({ "rules": rules.iter().map(entry).collect::<Vec<_>>() }), || rule_list(&position, &rules))?;
    Ok(true.into())
}
