//! From the text of a question to its answer. An `asker` is a seat that must learn no secret.

use cardlaw_lang::diagnostic::fit_to_print;
use cardlaw_lang::english::{count, excerpt};
use cardlaw_lang::ids::Seat;
use cardlaw_lang::program::Topic;
use cardlaw_lang::syntax::QUOTES;
use cardlaw_solver::{Action, Solver};

use crate::answers::{Explanation, Happening, Reason, Remedy};
use crate::error::{Diagnostic, Error, ErrorCode};
use crate::position::Position;
use crate::reading::{as_typed, is_written_in_full, refusal};

impl Position {
    /// Why a move is legal or not, with nothing hidden.
    ///
    /// The move is written in full, as `Play(P1, "Oak Arm", P1.PlayArea.LeftArm)`, or loosely, as `play oak arm`.
    /// Given a value such as `"Bear".Power`, the name of a card or a rule, or a line of the log, it tells how that came
    /// about.
    ///
    /// ```
    /// let mut position = cardlaw::Game::load("oh-hell")?.start(4, 1)?;
    /// let answer = position.why("bid 12")?;
    /// assert_eq!(answer.reasons[0].rule.as_deref(), Some("Bid what you hold"));
    /// println!("{answer}");
    /// # Ok::<(), cardlaw::Error>(())
    /// ```
    pub fn why(&mut self, action: &str) -> Result<Explanation, Error> {
        self.why_for(None, action)
    }

    /// The same in words that one seat may read: nothing in them depends on what is hidden from it. A seat cannot ask
    /// about a move that another is deciding, since even the verdict could give away a card.
    pub fn why_as(&mut self, seat: usize, action: &str) -> Result<Explanation, Error> {
        self.why_for(Some(seat), action)
    }

    /// [`Position::why_as`] if there is a seat, and [`Position::why`] if not.
    pub fn why_for(&mut self, seat: Option<usize>, text: &str) -> Result<Explanation, Error> {
        let (asker, text) = (self.reader(seat)?, as_typed(text)?);
        let text = text.trim();
        if self.is_value(text) {
            return self.explain_value(text, asker);
        }
        // A name that is also a move gets that move's verdict, and its story too.
        let verdict = self.explain_words(text, asker);
        let topic = match self.topic(text, asker, verdict.is_ok()) {
            Ok(Some(topic)) => topic,
            Err(refusal) if verdict.is_err() => return Err(refusal),
            _ => return verdict,
        };
        let story = self.explain_topic(text, &topic, asker);
        let is_meant = |verdict: &Explanation| {
            let keeps_it = |own: &Remedy| {
                own.instead.is_none() || matches!(topic, Topic::Card(card) if own.cards_instead.contains(&card))
            };
            verdict.remedies.iter().any(keeps_it) || !verdict.reasons.iter().any(Reason::is_outside_the_rules)
        };
        Ok(match verdict {
            // A move that nothing would ever permit is not what a player means by a card's name.
            Ok(verdict) if verdict.legal || !matches!(topic, Topic::Rule(_)) && is_meant(&verdict) => {
                Explanation { history: story.history, ..verdict }
            }
            Ok(verdict) => Explanation { history: story.history, plain: String::new(), ..verdict },
            Err(fault @ Error::Fault(_)) => return Err(fault),
            Err(_) => story,
        })
    }

    fn explain_words(&mut self, text: &str, asker: Option<Seat>) -> Result<Explanation, Error> {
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
            return Err(Error::new(
                ErrorCode::HiddenInformation,
                message,
                format!("that could give away a hidden card; ask as {deciding}"),
            ));
        }
        outside.explain(action, Some(asker))
    }

    /// The card, the rule or the line of the log that a text names.
    fn topic(&self, text: &str, asker: Option<Seat>, is_move: bool) -> Result<Option<Topic>, Error> {
        let (schema, name) =
            (self.inner.game().schema(), text.trim_matches(|c| QUOTES.contains(&c) || "'‘’»?".contains(c)));
        let (lower, name) = (name.to_lowercase(), name.trim());
        let is_it = |own: &str| own.to_lowercase() == lower.trim();
        let card = schema.cards.find(name).or_else(|| schema.cards.ids().find(|&id| is_it(schema.cards.name(id))));
        let rule = || {
            schema
                .rule_names
                .find(name)
                .or_else(|| schema.rule_names.ids().find(|&id| is_it(schema.rule_names.name(id))))
        };
        if let Some(topic) = card.map(Topic::Card).or_else(|| rule().map(Topic::Rule)) {
            return Ok(Some(topic));
        }
        let Some(number) = lower.strip_prefix("line ").and_then(|number| number.trim().parse::<usize>().ok()) else {
            // A line has a subject and a verb, so the log need not be read for most moves.
            let may_be_line = !is_move || !is_written_in_full(text) && lower.split_whitespace().count() > 2;
            return Ok(may_be_line.then(|| self.inner.find_line(name, asker)).flatten().map(Topic::Line));
        };
        let lines = self.inner.log_since(0, asker.as_slice()).len();
        (1..=lines).contains(&number).then_some(Some(Topic::Line(number))).ok_or_else(|| {
            Error::new(
                ErrorCode::UnknownName,
                format!("the log has no line {number}"),
                format!("it has {}, counted from 1", count(lines, "line")),
            )
        })
    }

    pub(crate) fn explain_topic(&self, text: &str, topic: &Topic, asker: Option<Seat>) -> Explanation {
        let about = match topic {
            Topic::Value(_) => "value",
            Topic::Card(_) => "card",
            Topic::Rule(_) => "rule",
            Topic::Line(_) | Topic::Words(_) => "line",
        };
        let history = self.inner.history(topic, asker, &|solver: &mut Solver| self.replay(solver));
        let history = history.into_iter().map(|happening| Happening::new(happening, self.sources())).collect();
        Explanation { history, ..Explanation::of(about, text.to_owned(), true) }
    }

    /// Whether a text is a value, as opposed to a move.
    fn is_value(&self, text: &str) -> bool {
        has_member(text)
            || text
                .split_once('(')
                .is_some_and(|(name, _)| self.inner.game().schema().functions.find(name.trim()).is_some())
    }

    fn explain_value(&mut self, text: &str, asker: Option<Seat>) -> Result<Explanation, Error> {
        let written = cardlaw_lang::read_value(&self.inner.game().program, text)
            .map_err(|mistakes| Error::Request(Diagnostic::all(&mistakes)))?;
        let answer = self.inner.explain_value(&mut self.solver, &written, asker).map_err(refusal)?;
        let (value, reasons) = answer.ok_or_else(|| {
            Error::new(
                ErrorCode::HiddenInformation,
                format!("`{}` depends on something hidden", excerpt(text)),
                "ask about what you can see",
            )
        })?;
        Ok(Explanation {
            value: Some(value),
            reasons: reasons.iter().map(|reason| Reason::new(reason, self.sources())).collect(),
            plain: fit_to_print(&self.inner.value_plainly(&written, asker)),
            ..self.explain_topic(text, &Topic::Value(written), asker)
        })
    }

    pub(crate) fn explain(&mut self, action: Action, reader: Option<Seat>) -> Result<Explanation, Error> {
        let (inner, solver) = (&self.inner, &mut self.solver);
        let answers = inner
            .explain(solver, action, reader)
            .and_then(|answer| Ok((answer, inner.explain_plainly(solver, action, reader)?)));
        let (answer, plain) = answers.map_err(|fault| Error::fault(&fault, &inner.game().program.sources))?;
        let remedies = if answer.legal { Vec::new() } else { inner.remedies(solver, action) };
        let advice =
            remedies.iter().find(|remedy| !remedy.is_hypothetical).map(|remedy| format!(" {}", remedy.message));
        Ok(Explanation {
            reasons: answer.reasons.iter().map(|reason| Reason::new(reason, self.sources())).collect(),
            plain: fit_to_print(&(plain + &advice.unwrap_or_default())),
            remedies: remedies.into_iter().map(Into::into).collect(),
            ..Explanation::of("move", self.inner.move_text_for(&action, reader), answer.legal)
        })
    }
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
