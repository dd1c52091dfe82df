//! The one warning that needs the cards' types solved.

use cardlaw_lang::diagnostic::Diagnostic;
use cardlaw_lang::english::list;
use cardlaw_lang::program::*;
use cardlaw_lang::value::Value;

use crate::vm::Game;

/// Each rule is tried on each card. In a game of thousands of both, only the first rules are.
const MOST_TRIES: usize = 5_000_000;

impl Game {
    /// The checker's warnings, and those that need the cards' types solved.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut warnings = self.program.warnings.clone();
        let is_new = |new: &Diagnostic| !self.program.warnings.iter().any(|known| known.span == new.span);
        warnings.extend(rules_that_fit_no_card(self).filter(is_new));
        cardlaw_lang::diagnostic::tidy(&mut warnings);
        warnings
    }
}

/// Rules whose conditions on a card's printed values no card meets.
fn rules_that_fit_no_card(game: &Game) -> impl Iterator<Item = Diagnostic> {
    let is_own = |rule: &&Rule| {
        rule.built_in().is_none()
            && game.program.is_own(rule.span)
            && !game.schema().items.is_empty()
            && game.schema().first_past == 0
    };
    game.code().rules.values().filter(is_own).take(MOST_TRIES / game.schema().items.len().max(1)).filter_map(|rule| {
        let parameters = game.schema().operations[rule.operation].iter().enumerate();
        let mut cards = parameters.filter(|(_, parameter)| parameter.sort.one().is_item());
        cards.find_map(|(position, _)| fits_no_card(game, rule, Register::argument(position)))
    })
}

fn fits_no_card(game: &Game, rule: &Rule, card: Register) -> Option<Diagnostic> {
    let (schema, sources) = (game.schema(), &game.program.sources);
    // An option may switch a rule off on purpose.
    let tests = rule
        .about
        .conjuncts()
        .iter()
        .filter(|test| test.registers() == card.bit() && !schema.reads_option(sources, test));
    let printed: Vec<(&Expr, Vec<Value>)> =
        tests.filter_map(|test| Some((test, game.library().printed_values(test, card)?))).collect();
    let fits = |item: usize| printed.iter().all(|(_, values)| values[item] == Value::TRUE);
    (!(0..schema.items.len()).any(fits)).then(|| {
        let conditions = list(printed.iter().map(|(test, _)| format!("`{}`", sources.quote(test.span))), "and");
        rule.never_matches(&format!("no card fits {conditions}"))
            .help("change the condition, or add a card that fits it")
    })
}
