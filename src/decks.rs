//! Whether a game's deck lists keep its rules on `Bring` and `Include`.

use std::sync::Arc;

use cardlaw_lang::diagnostic::fit_to_print;
use cardlaw_solver as solver;

use crate::answers::{DECK, Explanation, Reason};
use crate::error::{Diagnostic, Error, ErrorCode};

pub fn verdicts(game: &Arc<solver::Game>) -> Result<Vec<Explanation>, Error> {
    let sources = &game.program.sources;
    let judged = solver::judge_decks(game).map_err(|fault| Error::fault(&fault, sources))?;
    let verdict = |(deck, reasons): (&cardlaw_lang::program::DeckList, Vec<solver::Reason>)| Explanation {
        reasons: reasons.iter().map(|reason| Reason::new(reason, sources)).collect(),
        ..Explanation::of(DECK, format!("The deck {}", fit_to_print(&deck.name)), reasons.is_empty())
    };
    Ok(game.schema().decks.iter().zip(judged).map(verdict).collect())
}

/// The decks that are not allowed, as `check` gives them.
pub fn mistakes(game: &solver::Game, verdicts: &[Explanation]) -> Vec<Diagnostic> {
    let sources = &game.program.sources;
    let decks = game.schema().decks.iter().zip(verdicts).filter(|(_, verdict)| !verdict.legal);
    let mistake = |(deck, verdict): (&cardlaw_lang::program::DeckList, &Explanation)| {
        let headlines: Vec<&str> = verdict.reasons.iter().map(|reason| &*reason.headline).collect();
        let found = cardlaw_lang::diagnostic::Diagnostic::error(
            ErrorCode::IllegalDeck,
            sources.whole_line(deck.file, 1),
            format!("the deck `{}` is not allowed", deck.name),
        );
        Diagnostic::new(&found.help(headlines.join("\n")), sources)
    };
    decks.map(mistake).collect()
}

pub fn refuse_illegal(game: &solver::Game, verdicts: &[Explanation]) -> Result<(), Error> {
    if game.schema().deck_zone.is_some() && verdicts.is_empty() {
        let help = "name them with `--decks A,B`, or write `import decks from \"decks/a.txt\".` in the game";
        return Err(Error::new(ErrorCode::Incomplete, format!("{} needs deck lists", game.schema().title), help));
    }
    verdicts.iter().find(|deck| !deck.legal).map_or(Ok(()), |deck| Err(Error::Illegal(deck.clone())))
}
