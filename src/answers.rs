//! What a position answers with: explanations. They serialise as the command's JSON.

use anstyle::AnsiColor;
use cardlaw_lang::diagnostic::{fit_to_print, render_note};
use cardlaw_lang::english::count;
use cardlaw_lang::ids::CardId;
use cardlaw_lang::source::SourceMap;
use cardlaw_solver::{self as solver, ReasonKind};
use serde::Serialize;

use crate::text::{DIM, first_few};

/// The `about` of a verdict on a deck list.
pub const DECK: &str = "deck";

/// Why a move is legal or not, or how something came about. `Display` shows each reason with its source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The move that was asked about, written in full.
    #[serde(rename = "move")]
    pub text: String,
    /// Whether it may be played now.
    pub legal: bool,
    /// What it comes to, if a value was asked about and not a move. `legal` is then true.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The rules in its way, the most telling first, or the permissions and exemptions that let it through.
    pub reasons: Vec<Reason>,
    /// What was asked about: a `move`, `value`, `card`, `rule`, `line` of the log or `deck`.
    pub about: &'static str,
    /// The answer for a player, in a sentence or two.
    pub plain: String,
    /// What would make a refused move legal, the best first.
    pub remedies: Vec<Remedy>,
    /// What has happened to a value, a card or a rule, or what led to a line of the log.
    pub history: Vec<Happening>,
}

/// A way past a refusal. It rests only on what the player knows, and not on chance.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Remedy {
    /// What to do, or what is lacking.
    pub message: String,
    /// The moves to make first, in full. The refused move is then legal.
    pub moves: Vec<String>,
    /// A legal move that is like the refused one, in full.
    pub instead: Option<String>,
    /// The cards that that move names.
    #[serde(skip)]
    pub(crate) cards_instead: Vec<CardId>,
}

impl From<solver::Remedy> for Remedy {
    fn from(solver::Remedy { message, moves, instead, cards_instead, .. }: solver::Remedy) -> Remedy {
        Remedy { message: fit_to_print(&message), moves, instead, cards_instead }
    }
}

/// One part of an [`Explanation`]'s history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Happening {
    /// When it was, what happened, and why.
    pub message: String,
    /// The number of the move that it came of, or 0 for the set-up. A seat counts only the moves that it was told of.
    #[serde(rename = "move")]
    pub number: Option<usize>,
    /// What a value was before.
    pub from: Option<String>,
    /// What it became.
    pub to: Option<String>,
    /// The name of the rule that it came from.
    pub rule: Option<String>,
    /// The card that it came from.
    pub card: Option<String>,
    /// The file that holds that rule.
    pub file: Option<String>,
    /// Its line, counted from 1.
    pub line: Option<usize>,
}

impl Happening {
    pub(crate) fn new(happening: solver::Happening, sources: &SourceMap) -> Happening {
        let solver::Happening { moves, message, rule, card, span, change, .. } = happening;
        let (from, to) = change.map(|[from, to]| (from, to)).unzip();
        let (file, line) = span.map(|span| (sources.file(span.file).name.clone(), sources.line(span))).unzip();
        Happening { message: fit_to_print(&message), number: moves, from, to, rule, card, file, line }
    }
}

/// One rule's part in an [`Explanation`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reason {
    /// `prohibition`, `requirement`, `preference`, `no permission`, `built-in`, `cost`, `permission` or
    /// `exemption`; for a value, `layer` or `target`.
    pub kind: &'static str,
    /// The rule's name, if it has one.
    pub rule: Option<String>,
    /// The file that it is in.
    pub file: Option<String>,
    /// Its line, counted from 1.
    pub line: Option<usize>,
    /// The rule, where it came from, and the values that made it bite. Further lines give chains and proofs.
    pub message: String,
    /// With colour codes.
    #[serde(skip)]
    pub(crate) rendered: String,
    #[serde(skip)]
    cause: ReasonKind,
    /// The message without its further lines.
    #[serde(skip)]
    pub(crate) headline: String,
}

impl Reason {
    /// Whether no rule stops the move, because it is not on offer at all.
    pub(crate) fn is_outside_the_rules(&self) -> bool {
        matches!(self.cause, ReasonKind::NoPermission | ReasonKind::BuiltIn)
    }

    pub(crate) fn new(reason: &solver::Reason, sources: &SourceMap) -> Reason {
        let kind = match reason.kind {
            ReasonKind::BuiltIn => "built-in",
            ReasonKind::Hidden => "hidden",
            ReasonKind::Prohibition => "prohibition",
            ReasonKind::Requirement => "requirement",
            ReasonKind::Preference => "preference",
            ReasonKind::NoPermission => "no permission",
            ReasonKind::Permission => "permission",
            ReasonKind::Exemption => "exemption",
            ReasonKind::Cost => "cost",
            ReasonKind::Layer => "layer",
            ReasonKind::Target => "target",
        };
        Reason {
            kind,
            cause: reason.kind,
            headline: fit_to_print(&reason.message),
            rule: reason.rule.clone(),
            file: reason.span.map(|span| sources.file(span.file).name.clone()),
            line: reason.span.map(|span| sources.line(span)),
            rendered: render_note(&reason.in_full(), reason.span, sources),
            message: fit_to_print(&reason.in_full()),
        }
    }
}

/// Reasons under a headline, with colour codes.
pub fn render_reasons(headline: &str, reasons: &[Reason]) -> String {
    let gap = if reasons.is_empty() { "" } else { "\n" };
    format!("{headline}\n{gap}{}", first_few(reasons.iter().map(|reason| reason.rendered.clone())))
}

impl Explanation {
    /// With nothing yet said.
    pub(crate) fn of(about: &'static str, text: String, legal: bool) -> Explanation {
        let (plain, remedies, history) = Default::default();
        Explanation { text, legal, value: None, reasons: Vec::new(), about, plain, remedies, history }
    }

    pub(crate) fn is_about_deck(&self) -> bool {
        self.about == DECK
    }

    /// All of it, with colour codes.
    pub fn rendered(&self) -> String {
        let (colour, verdict) =
            if self.legal { (AnsiColor::Green, "is allowed") } else { (AnsiColor::Red, "is not allowed") };
        let style = colour.on_default().bold();
        let reasons = match (&self.value, self.about) {
            (Some(value), _) => render_reasons(&format!("{} is {value}.", self.text), &self.reasons),
            (_, "move" | DECK) => render_reasons(&format!("{} {style}{verdict}{style:#}.", self.text), &self.reasons),
            _ => String::new(),
        };
        let happening = |own: &Happening| {
            let place = own
                .file
                .as_ref()
                .zip(own.line)
                .map(|(file, line)| format!("  {DIM}{}:{line}{DIM:#}", fit_to_print(file)));
            format!("{}{}\n", own.message, place.unwrap_or_default())
        };
        let remedies: String = self.remedies.iter().map(|remedy| format!("{}\n", remedy.message)).collect();
        let parts = [reasons, remedies, self.history.iter().map(happening).collect()];
        parts
            .iter()
            .filter(|part| !part.is_empty())
            .map(|part| format!("{}\n", part.trim_end()))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// What a player is told. Of a long history, it has the latest part.
    pub fn for_player(&self) -> String {
        const MOST_TOLD: usize = 10;
        let earlier = if self.value.is_some() { self.history.len().saturating_sub(MOST_TOLD) } else { 0 };
        let cut = (earlier > 0).then(|| format!("… after {}:", count(earlier, "earlier change")));
        let history = self.history[earlier..].iter().map(|own| own.message.clone());
        Some(self.plain.clone())
            .filter(|plain| !plain.is_empty())
            .into_iter()
            .chain(cut)
            .chain(history)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl std::fmt::Display for Explanation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        anstream::adapter::strip_str(&self.rendered()).fmt(f)
    }
}
