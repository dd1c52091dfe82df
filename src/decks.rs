//! Whether a game's deck lists keep its rules on `Bring` and `Include`.

use std::sync::Arc;

use cardlaw_lang::diagnostic::fit_to_print;
use cardlaw_solver as solver;

use crate::answers::{Explanation, Reason};
use crate::error::ErrorCode;
use crate::{Error, Game};

pub fn verdicts(game: &Arc<solver::Game>) -> Result<Vec<Explanation>, Error> {
    let sources = &game.program.sources;
    let judged = solver::judge_decks(game).map_err(|fault| Error::fault(&fault, sources))?;
    let verdict = |(deck, reasons): (&cardlaw_lang::program::DeckList, Vec<solver::Reason>)| Explanation {
        reasons: reasons.iter().map(|reason| Reason::new(reason, sources)).collect(),
        ..Explanation::of("deck", format!("The deck {}", fit_to_print(&deck.name)), reasons.is_empty())
    };
    Ok(game.schema().decks.iter().zip(judged).map(verdict).collect())
}

impl Game {
    /// Whether each deck list is allowed, and why not. A game with one that is not cannot start.
    pub fn why_decks(&self) -> &[Explanation] {
        &self.deck_verdicts
    }

    /// The same, as `check` gives them.
    pub(crate) fn deck_mistakes(&self) -> Vec<crate::Diagnostic> {
        let decks = self.inner.schema().decks.iter().zip(self.why_decks()).filter(|(_, verdict)| !verdict.legal);
        let mistake = |(deck, verdict): (&cardlaw_lang::program::DeckList, &Explanation)| {
            let headlines: Vec<&str> =
                verdict.reasons.iter().filter_map(|reason| reason.message.lines().next()).collect();
            let found = cardlaw_lang::diagnostic::Diagnostic::error(
                ErrorCode::IllegalDeck,
                self.sources().whole_line(deck.file, 1),
                format!("the deck `{}` is not allowed", deck.name),
            );
            crate::Diagnostic::new(&found.help(headlines.join("\n")), self.sources())
        };
        decks.map(mistake).collect()
    }

    pub(crate) fn refuse_illegal_decks(&self) -> Result<(), Error> {
        if self.inner.schema().deck_zone.is_some() && self.deck_verdicts.is_empty() {
            let help = "name them with `--decks A,B`, or write `import decks from \"decks/a.txt\".` in the game";
            return Err(Error::new(ErrorCode::Incomplete, format!("{} needs deck lists", self.name()), help));
        }
        self.deck_verdicts.iter().find(|deck| !deck.legal).map_or(Ok(()), |deck| Err(Error::Illegal(deck.clone())))
    }
}
