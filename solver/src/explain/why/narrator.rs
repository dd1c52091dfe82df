//! What tells one reader about a condition, and how it cites the condition's parts.

use crate::explain::Reader;
use crate::watch::phrasing::Phraser;
use crate::watch::{Evaluator, Sight};
use cardlaw_lang::program::*;

/// How far an explanation follows formulas and relations into one another.
const DEEPEST: usize = 6;

#[derive(Clone)]
pub struct Narrator<'a> {
    pub reader: Reader<'a>,
    pub sight: &'a Sight<'a>,
    pub eval: Evaluator<'a>,
    /// The names of the first registers.
    pub parameters: &'a [Parameter],
    pub depth: usize,
    /// Whether register 0 is the holder of a formula, whose name there means nothing to the reader.
    pub is_formula: bool,
}

/// Whether a test comes from a pattern's plain value or kind, which says nothing that the move itself does not.
pub fn is_plain_argument(test: &Expr) -> bool {
    match &test.kind {
        ExprKind::Binary(Binary::Equals | Binary::IsAmong | Binary::IsWithin, sides) => {
            sides[0].span == sides[1].span && sides[0].kind != ExprKind::Global(Global::Phase)
        }
        ExprKind::Unary(Unary::IsOf(_), subject) => subject.span == test.span,
        _ => false,
    }
}

impl<'a> Narrator<'a> {
    pub fn new(reader: Reader<'a>, sight: &'a Sight<'a>, eval: Evaluator<'a>, parameters: &'a [Parameter]) -> Self {
        Self { reader, sight, eval, parameters, depth: 0, is_formula: false }
    }

    pub fn deeper(&self, eval: Evaluator<'a>, parameters: &'a [Parameter]) -> Option<Narrator<'a>> {
        (self.depth < DEEPEST).then(|| Narrator { eval, parameters, depth: self.depth + 1, is_formula: false, ..*self })
    }

    pub fn in_formula(&self, eval: Evaluator<'a>) -> Option<Narrator<'a>> {
        self.deeper(eval, &[]).map(|inner| Narrator { is_formula: true, ..inner })
    }

    pub fn phraser(&self) -> Phraser<'_> {
        Phraser::new(self.sight, &self.eval, self.reader.you())
    }

    /// Its source in backticks, or for a player the same in English.
    pub fn cite(&self, value: &Expr) -> String {
        match self.reader.is_plain() {
            true if value.ty == Type::BOOLEAN => self.phraser().clause(value, true),
            true => self.phraser().phrase(value),
            false => format!("`{}`", self.quote(value)),
        }
    }

    /// The same, for what is asked of each element of a list.
    pub(super) fn cite_test(&self, element: Register, test: &Expr) -> String {
        let phraser = Phraser { free: element.bit(), it: Some(element), ..self.phraser() };
        if self.reader.is_plain() { phraser.clause(test, true) } else { self.cite(test) }
    }

    pub fn schema(&self) -> &'a Schema {
        self.eval.context.game.schema()
    }

    pub fn quote(&self, value: &Expr) -> String {
        self.eval.context.game.program.sources.quote(value.span)
    }

    /// A `because` text with its values filled in.
    pub fn fill(&self, text: &Template) -> String {
        text.fill(|value| match value.ty == Type::TEXT && !self.is_secret(value) {
            true => self.schema().show(self.eval.value(value), Sort::Text),
            // The text has its own verb for a player's name.
            false if value.ty == Type::PLAYER && !self.is_secret(value) => {
                self.schema().show(self.eval.value(value), Sort::Player)
            }
            false => self.shown(value),
        })
    }

    /// "`Destination` to be the Discard", for a plain value that the move does not have.
    pub fn parameter_needed(&self, test: &Expr) -> Option<String> {
        let ExprKind::Binary(_, sides) = &test.kind else { return None };
        let register =
            sides[0].parts().iter().find_map(|part| part.as_register()).filter(|_| is_plain_argument(test))?;
        Some(format!("its {} to be `{}`", self.parameters.get(register.index())?.name, self.quote(&sides[1])))
    }
}
