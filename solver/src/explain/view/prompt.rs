//! The open question, in words.

use cardlaw_lang::english::{a, singulars};
use cardlaw_lang::ids::*;
use cardlaw_lang::limits;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::explain::Reader;
use crate::position::Position;
use crate::state::ELEMENTS;
use crate::vm::Meter;
use crate::watch::Evaluator;

impl Position {
    /// The open question for its player, without how many they have picked so far.
    pub fn question(&self) -> Option<String> {
        Reader::new(self, Some(self.deciding())).speaking_to(None).question_words(false)
    }
}

impl Reader<'_> {
    /// The open question: "pick up to 3 Parts from P2's play area, for Angry Mob (2 picked so far)".
    pub fn prompt(self) -> Option<String> {
        self.question_words(true)
    }

    fn question_words(self, counts_picks: bool) -> Option<String> {
        let (game, state, meter) = (&self.position.game, &self.position.state, Meter::default());
        if let Some(prompt) = &state.question.as_ref()?.prompt {
            return Some(prompt.clone());
        }
        let Some(frame) = state.asker() else {
            let action = state.question.as_ref()?.about?;
            let what = if action.operation == OperationId::MOVE { "a place for" } else { "an effect of" };
            return Some(format!("pick {what} {}", self.name(action.arguments[parameter::CARD], Sort::Any)));
        };
        let step = state.asking_step(game.code())?;
        let written = match step {
            Step::Pick(pick) => &pick.manner.prompt,
            Step::Offer(offer) => &offer.manner.prompt,
            _ => &None,
        };
        if let Some(text) = written {
            return Some(Evaluator::in_frame(self.position.context(&meter), state, frame).fill(text));
        }
        let this = state.names(frame)[Register::THIS.index()];
        let card = if this.is_empty() { String::new() } else { format!(", for {}", self.name(this, Sort::Any)) };
        let Some((pick, eval)) = Evaluator::open_pick(self.position.context(&meter), state, Value::EMPTY) else {
            let Step::Offer(offer) = step else { return None };
            let words = game.program.sources.quote_sentence(offer.subject);
            return Some(match self.you() {
                Some(_) => format!("accept or decline the offer{card}"),
                None => format!("accept or decline `{words}`{card}"),
            });
        };
        let (most, started) = (state.question.as_ref()?.most, state.named_lists(frame)[ELEMENTS].len());
        let fewest = pick.set.as_ref().and_then(|set| eval.value(&set.fewest).number()).unwrap_or(0);
        let noun = self.term(&pick.noun);
        let amount = match (pick.up_to, pick.selection.into) {
            (true, _) if most == limits::ITEMS => format!("{fewest} or more {noun}"),
            (true, _) if fewest > 0 => format!("{fewest} to {most} {noun}"),
            (true, _) => format!("up to {most} {noun}"),
            (false, Variable::List(_)) if most == 1 => a(singulars(&noun).first().unwrap_or(&noun)),
            (false, Variable::List(_)) => format!("{most} {noun}"),
            (false, _) => a(&noun),
        };
        let zone = pick
            .selection
            .among
            .as_unary(Unary::Contents)
            .map(|zone| format!(" from {}", self.name(eval.value(zone), Sort::Zone)));
        let so_far = (started > 0 && counts_picks).then(|| format!(" ({started} picked so far)"));
        Some(format!("pick {amount}{}{card}{}", zone.unwrap_or_default(), so_far.unwrap_or_default()))
    }

    /// The description of the card whose effect is asking.
    pub(super) fn asker_text(self) -> Option<String> {
        let card = Some(self.position.state.names(self.position.state.asker()?)[Register::THIS.index()])
            .filter(|&card| card.item().is_some() && self.sees(card))?;
        Some(self.description(card.item()?)).filter(|text| !text.is_empty())
    }
}
