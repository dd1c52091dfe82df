//! Runs a scenario.

mod spares;
mod words;

use cardlaw_lang::program::Check;
use std::sync::Arc;

use cardlaw_lang::diagnostic::{Diagnostic, ErrorCode};
use cardlaw_lang::english::count;
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use cardlaw_lang::source::Span;
use spares::Spares;

use crate::explain::why::Explanation;
use crate::position::{Position, Setup, Solver, Status};
use crate::state::{Action, Lack, Luck, Shuffled};
use crate::vm::{Game, Meter};
use crate::watch::Evaluator;

/// The position where a scenario ends, or the first of its lines that fails.
/// A line that holds only by a spare copy of a card adds to `warnings`.
pub fn run_scenario(
    game: &Arc<Game>,
    scenario: &Scenario,
    solver: &mut Solver,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Position, Diagnostic> {
    run(game, scenario, &own_luck(scenario), &scenario.lines, solver, Some(warnings))
}

/// The same, but its `expect`s are not tested, so that the position can be tried under changed rules.
/// `luck` takes the place of its own shuffles, unless it is empty.
pub fn reach_scenario(
    game: &Arc<Game>,
    scenario: &Scenario,
    luck: Luck,
    solver: &mut Solver,
) -> Result<Position, Diagnostic> {
    let luck = if luck == Luck::default() { own_luck(scenario) } else { luck };
    run(game, scenario, &luck, &scenario.lines, solver, None)
}

fn own_luck(scenario: &Scenario) -> Luck {
    let shuffles = scenario.shuffles.iter().map(|(cards, size)| Shuffled { cards: cards.clone(), size: *size });
    Luck { shuffles: shuffles.collect(), ..Luck::default() }
}

fn run(
    game: &Arc<Game>,
    scenario: &Scenario,
    luck: &Luck,
    lines: &[(Line, Span)],
    solver: &mut Solver,
    mut warnings: Option<&mut Vec<Diagnostic>>,
) -> Result<Position, Diagnostic> {
    let setup = Setup { keeps_log: true, luck: luck.clone(), ..Setup::new(scenario.players, scenario.seed) };
    let position = Position::unstarted(game, &setup, solver);
    let mut runner = Runner {
        position,
        solver,
        is_settled: false,
        given: Vec::new(),
        given_earlier: 0,
        named: Vec::new(),
        told_from: 0,
    };
    if scenario.sets_up {
        runner.position.bring_decks(&[]);
        runner.settle()?;
    }
    let began = runner.position.state.world.now();
    for (at, (line, span)) in lines.iter().enumerate() {
        if !line.is_given() {
            runner.settle()?;
            runner.given_earlier = runner.given.len();
        }
        if let Some(warnings) = &mut warnings {
            let spares = Spares { position: &runner.position, began, named: &runner.named };
            warnings.extend(spares.warning(line, *span, runner.solver));
        }
        if warnings.is_some() || !line.is_expectation() {
            runner.line(line, *span, &|solver| drop(run(game, scenario, luck, &lines[..at], solver, None)))?;
        }
    }
    runner.settle().map(|()| runner.position)
}

struct Runner<'s> {
    position: Position,
    solver: &'s mut Solver,
    is_settled: bool,
    /// The copies that `given` has placed, and how many of them it placed before the last `do` or `expect`.
    given: Vec<ItemId>,
    given_earlier: usize,
    /// The copies that `do` has named.
    named: Vec<ItemId>,
    /// How long the log was before the last `do`.
    told_from: usize,
}

impl Runner<'_> {
    fn settle(&mut self) -> Result<(), Diagnostic> {
        if !std::mem::replace(&mut self.is_settled, true) {
            self.position.run(self.solver, |machine| machine.close_question());
        }
        if let Status::Failed(failure) = self.position.status() { Err(failure.clone()) } else { Ok(()) }
    }

    /// `replay` runs the lines before this one again.
    fn line(&mut self, line: &Line, span: Span, replay: &dyn Fn(&mut Solver)) -> Result<(), Diagnostic> {
        let game = Arc::clone(&self.position.game);
        if line.is_given() {
            // It raises no events, so what it changes is no change to a trigger either.
            self.position.state.world.watched.clear();
            self.position.state.world.changes |= if game.code().checks.values().any(Check::is_watch) {
                crate::tables::Parts::ALL
            } else {
                crate::tables::Parts::NONE
            };
            self.is_settled = false;
        }
        match line {
            Line::State(state) => {
                self.position.state.world.enter(&game, *state);
                self.position.state.is_over = false;
            }
            Line::Cards { cards, zone, face_down } => self.place(cards, zone, *face_down, span)?,
            Line::Value(assignment) => {
                self.position.with_machine(self.solver, |machine| machine.assign_given(assignment, span))
            }
            Line::Do(written) => {
                let (action, explanation) = self.judge(written)?;
                if !explanation.legal {
                    return Err(refusal(span, "this move is not allowed", &explanation));
                }
                self.named.extend(
                    action.items().chain(self.position.members(&action).iter().filter_map(|member| member.item())),
                );
                self.told_from = self.position.log_length();
                self.position.play(self.solver, action);
            }
            Line::ExpectTold { kind, words, is_there } => self.expect_told(*kind, words, *is_there, span)?,
            Line::ExpectWhy { subject, words } => self.expect_why(subject, words, span, replay)?,
            Line::Expect(condition) => self.position.unmet(condition)?.map_or(Ok(()), |facts| {
                Err(Diagnostic::error(ErrorCode::ExpectationFailed, span, "this is not so").help(facts))
            })?,
            Line::ExpectMove { action, allowed, by } => {
                let (_, explanation) = self.judge(action)?;
                match (explanation.legal, by) {
                    (false, _) if *allowed => return Err(refusal(span, "this move is not allowed", &explanation)),
                    (true, _) if !allowed => return Err(refusal(span, "this move is allowed", &explanation)),
                    (false, Some(name)) if !self.check_blocked_by(action, *name)? => {
                        let message = format!(
                            "this move is not allowed, but \"{}\" is not in its way",
                            game.schema().rule_names.name(*name)
                        );
                        return Err(refusal(span, &message, &explanation));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn judge(&mut self, written: &WrittenMove) -> Result<(Action, Explanation), Diagnostic> {
        // The designer knows what lies face down, and may pick it by name.
        let readings: Vec<Action> =
            self.position.readings(written)?.into_iter().map(|own| self.position.by_place(own)).collect();
        let action = self.position.nearest(self.solver, &readings, None).unwrap_or_default();
        Ok((action, self.position.explain(self.solver, action, None)?))
    }

    /// Only the copies that come nearest count, so a rule that would stop one in the deck proves nothing.
    fn check_blocked_by(&mut self, written: &WrittenMove, name: RuleNameId) -> Result<bool, Diagnostic> {
        let readings = self.position.readings(written)?;
        let (position, meter) = (&self.position, Meter::default());
        let code = position.game.code();
        let examine = |action: Action| {
            let examination = position.context(&meter).examine(&position.state, position.unveiled(action));
            let (_, built_in, unpermitted, _) = examination.distance(code);
            let in_the_way = examination.blockers().chain(examination.unmet_preferences().map(|(found, _)| found));
            let in_cost =
                position.context(&meter).shortfall(&examination.chain).and_then(|shortfall| match shortfall.lack {
                    Lack::Blocked(_, rule) | Lack::Candidates(Some(rule)) => Some(rule),
                    _ => None,
                });
            let mut rules = in_the_way.map(|found| found.instance).chain(in_cost);
            (built_in, unpermitted, !rules.any(|instance| code.rules[instance.rule].names.contains(&name)))
        };
        Ok(readings.into_iter().map(examine).min().is_some_and(|(.., is_missing)| !is_missing))
    }

    fn place(&mut self, cards: &[CardId], zone: &Expr, face_down: bool, span: Span) -> Result<(), Diagnostic> {
        let (game, meter) = (Arc::clone(&self.position.game), Meter::default());
        let schema = game.schema();
        let place =
            Evaluator::new(self.position.context(&meter)).value(zone).zone().filter(|&zone| schema.is_leaf(zone));
        let place = place.ok_or_else(|| {
            Diagnostic::error(ErrorCode::UnknownName, zone.span, "there is no such zone here")
                .help("name a zone with no sub-zones, of a seat that is playing")
        })?;
        let mut above = None;
        for &card in cards {
            let creatable = schema.creatable_place(card);
            let spare = self
                .unused_copy(card)
                .filter(|&item| creatable.is_none() || self.position.location(item) == ZoneId::INPUT);
            let item = spare.or_else(|| self.position.state.world.create(&game, creatable?)).ok_or_else(|| {
                let message = format!(
                    "the game has only {} called \"{}\"",
                    count(schema.cards[card].copies, "card"),
                    schema.cards.name(card)
                );
                Diagnostic::error(ErrorCode::InvalidValue, span, message).help("give each copy one place")
            })?;
            self.given.push(item);
            self.position.state.world.place(&game, item, place, above.replace(item));
            if let Some(property) = schema.face_down {
                self.position.state.world.set_property(&game, property, item.into(), face_down.into());
            }
            if let Some(knowledge) = &mut self.position.state.knowledge {
                knowledge.forget(item);
                knowledge.is_arranged = true;
            }
        }
        Ok(())
    }

    /// One from `Input.Deck`, or else one that no `given` has placed, or else one placed before the game last ran on.
    fn unused_copy(&self, card: CardId) -> Option<ItemId> {
        let schema = self.position.game.schema();
        let free = schema.cards[card].items().filter(|item| !self.given[self.given_earlier..].contains(item));
        free.min_by_key(|&item| {
            let zone = self.position.location(item);
            (self.given.contains(&item), zone != ZoneId::INPUT, schema.zones[zone].owner.is_some())
        })
    }
}

fn refusal(span: Span, message: &str, explanation: &Explanation) -> Diagnostic {
    Diagnostic::error(ErrorCode::ExpectationFailed, span, message)
        .help(explanation.reasons.iter().map(|reason| reason.in_full()).collect::<Vec<_>>().join("\n"))
}
