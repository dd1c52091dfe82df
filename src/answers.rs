//! What a position answers with: moves and explanations. They serialise as the command's JSON.

use anstyle::AnsiColor;
use cardlaw_lang::diagnostic::{Diagnostic, Severity, fit_to_print};
use cardlaw_lang::source::SourceMap;
use cardlaw_solver::{self as solver, Action, ReasonKind};
use serde::Serialize;

/// A legal move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Move {
    /// Such as `Play(P1, "QS")`. It is unique among the legal moves, and `play` and `why` accept it.
    pub text: String,
    /// Such as `Play`.
    pub operation: String,
    /// Seats, card names, tags, numbers and zone paths.
    pub args: Vec<String>,
}

impl Move {
    pub(crate) fn new(position: &solver::Position, action: &Action) -> Move {
        let operation = position.game().schema().operations.name(action.operation).to_owned();
        Move { text: position.move_text(action), operation, args: position.argument_texts(action) }
    }
}

/// Why a move is legal or not. `Display` shows each reason with its source line.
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
    /// Every rule in its way, or the permissions and exemptions that let it through.
    pub reasons: Vec<Reason>,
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
}

impl Reason {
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
        let note = Diagnostic {
            severity: Severity::Note,
            message: fit_to_print(&reason.in_full()),
            span: reason.span,
            help: None,
        };
        Reason {
            kind,
            rule: reason.rule.clone(),
            file: reason.span.map(|span| sources.file(span.file).name.clone()),
            line: reason.span.map(|span| sources.line(span)),
            rendered: note.render(sources),
            message: note.message,
        }
    }
}

/// Reasons under a headline, with colour codes.
pub fn render_reasons(headline: &str, reasons: &[Reason]) -> String {
    let gap = if reasons.is_empty() { "" } else { "\n" };
    format!("{headline}\n{gap}{}", crate::error::first_few(reasons.iter().map(|reason| reason.rendered.clone())))
}

impl Explanation {
    /// With colour codes.
    pub(crate) fn rendered(&self) -> String {
        if let Some(value) = &self.value {
            return render_reasons(&format!("{} is {value}.", self.text), &self.reasons);
        }
        let (colour, verdict) =
            if self.legal { (AnsiColor::Green, "is allowed") } else { (AnsiColor::Red, "is not allowed") };
        let style = colour.on_default().bold();
        render_reasons(&format!("{} {style}{verdict}{style:#}.", self.text), &self.reasons)
    }
}

impl std::fmt::Display for Explanation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        anstream::adapter::strip_str(&self.rendered()).fmt(f)
    }
}
