//! The lines of a scenario that expect words: in the log, or in an explanation.

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::english::on_one_line;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;

use super::Runner;
use crate::position::Solver;
use crate::state::Entry;

/// In any case, and with any kind of quote.
fn has_words(text: &str, words: &str) -> bool {
    let bare = |text: &str| on_one_line(text).to_lowercase().replace(['“', '”'], "\"").replace('’', "'");
    bare(text).contains(&bare(words))
}

impl Runner<'_> {
    pub(super) fn expect_told(&self, kind: Told, words: &str, is_there: bool, span: Span) -> Result<(), Diagnostic> {
        let entries = self.position.log.iter().flat_map(|log| log.entries.iter().skip(self.told_from));
        let texts = entries.filter_map(|logged| match (&logged.entry, kind) {
            (Entry::Told(text), Told::Message) | (Entry::Warning(text), Told::Warning) => Some(text.clone()),
            _ => None,
        });
        let (noun, texts): (_, Vec<String>) = match kind {
            Told::Message => ("message", texts.collect()),
            Told::Warning => ("warning", texts.collect()),
            Told::Line => ("line of the log", self.position.log_since(self.told_from, &[])),
        };
        match texts.iter().find(|text| has_words(text, words)) {
            Some(text) if !is_there => {
                Err(Diagnostic::error(ErrorCode::ExpectationFailed, span, format!("there is such a {noun}"))
                    .help(format!("it reads: {text}")))
            }
            None if is_there && texts.is_empty() => {
                Err(Diagnostic::error(ErrorCode::ExpectationFailed, span, format!("there is no {noun}"))
                    .help("only what came of the last `do` counts, or of the set-up if there is none"))
            }
            None if is_there => {
                Err(Diagnostic::error(ErrorCode::ExpectationFailed, span, format!("no {noun} has these words"))
                    .help(format!("there is:\n{}", texts.join("\n"))))
            }
            _ => Ok(()),
        }
    }

    /// The words may be in either voice, in a remedy or in the history.
    pub(super) fn expect_why(
        &mut self,
        subject: &Asked,
        words: &str,
        span: Span,
        replay: &dyn Fn(&mut Solver),
    ) -> Result<(), Diagnostic> {
        let mut texts: Vec<String> = Vec::new();
        match subject {
            Asked::Move(written) => {
                let (action, explanation) = self.judge(written)?;
                texts.push(self.position.explain_plainly(self.solver, action, None)?);
                let remedies = (!explanation.legal).then(|| self.position.remedies(self.solver, action));
                texts.extend(remedies.into_iter().flatten().map(|remedy| remedy.message));
                texts.extend(explanation.reasons.iter().map(|reason| reason.in_full()));
            }
            Asked::Past(topic) => {
                if let Topic::Value(value) = topic
                    && let Some((_, reasons)) = self.position.explain_value(self.solver, value, None)?
                {
                    texts.push(self.position.value_plainly(value, None));
                    texts.extend(reasons.iter().map(|reason| reason.in_full()));
                }
                texts.extend(self.position.history(topic, None, replay).into_iter().map(|happening| happening.message));
            }
        }
        match texts.iter().any(|text| has_words(text, words)) {
            true => Ok(()),
            false if texts.is_empty() => {
                Err(Diagnostic::error(ErrorCode::ExpectationFailed, span, "there is nothing to say of this")
                    .help("name a move, a value, a card, a rule or a whole line of the log"))
            }
            false => {
                Err(Diagnostic::error(ErrorCode::ExpectationFailed, span, "the explanation does not have these words")
                    .help(format!("it is:\n{}", texts.join("\n"))))
            }
        }
    }
}
