//! The chapters on the course of a game: its set-up and its phases.

use cardlaw_lang::english::{capitalised, sentence};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;
use petgraph::algo::has_path_connecting;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};

use super::document::{Block, Line};
use super::events::Event;
use super::outline::{Node, flatten, outline};
use super::rules::without_states;
use super::scope::{Book, YOU};
use super::simplify::{is_false, is_true, replace};
use super::usage::{is_phase, is_target, states_in};
use super::values::joined;

/// A rule about more phases than this is told once, among the rules, and not in each.
const MOST_PHASES: usize = 3;

/// Where in a phase a rule is told.
#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Start,
    Choice,
    End,
}

pub struct Course<'b> {
    pub book: &'b Book<'b>,
    /// The states that a game goes through once, before any move.
    pub set_up: Vec<StateId>,
    /// The others, in the order of play.
    pub phases: Vec<StateId>,
}

/// The phases in which a rule is told, if it belongs to some.
pub fn moment(rule: &Rule, about: &Expr) -> Option<(Moment, Vec<StateId>)> {
    let (during, is_transition) = (states_in(about, is_phase), rule.operation == OperationId::TRANSITION);
    let found = match (rule.kind, states_in(about, is_target).filter(|_| is_transition)) {
        _ if rule.home != Home::Game => return None,
        (RuleKind::Permission, _) => return Some((Moment::Choice, during?)),
        (RuleKind::Trigger(Timing::Instead, _), _) => return None,
        (RuleKind::Trigger(..), Some(targets)) => (Moment::Start, targets),
        (RuleKind::Trigger(Timing::Before, _), None) if is_transition => (Moment::End, during?),
        (RuleKind::Trigger(..), None) if is_transition => (Moment::Start, during?),
        _ => return None,
    };
    (found.1.len() <= MOST_PHASES && rule.cause.is_none()).then_some(found)
}

impl<'b> Course<'b> {
    pub fn new(book: &'b Book<'b>) -> Self {
        let mut graph: DiGraphMap<StateId, ()> = book.code().transitions.iter().map(|own| (own.from, own.to)).collect();
        graph.add_node(StateId::START);
        let mut phases: Vec<StateId> = DfsPostOrder::new(&graph, StateId::START).iter(&graph).collect();
        phases.reverse();
        phases.retain(|&state| state != StateId::END);
        let has_moves = |state: StateId| {
            let mut permissions = book.rules.iter().filter(|(rule, _)| rule.kind == RuleKind::Permission);
            permissions.any(|(_, about)| states_in(about, is_phase).is_some_and(|states| states.contains(&state)))
        };
        let is_passed_once = |&state: &StateId| {
            let next: Vec<StateId> = graph.neighbors(state).collect();
            matches!(next[..], [only] if only != StateId::END && !has_path_connecting(&graph, only, state, None))
                && !has_moves(state)
        };
        let first = phases.iter().take_while(|state| is_passed_once(state)).count().max(1);
        Course { book, set_up: phases.drain(..first).collect(), phases }
    }

    /// The game's rules that are told at this point.
    fn rules_at(&self, wanted: Moment, state: StateId) -> impl Iterator<Item = &(&'b Rule, Expr)> {
        let is_here = move |(at, states): (Moment, Vec<StateId>)| at == wanted && states.contains(&state);
        self.book.rules.iter().filter(move |(rule, about)| moment(rule, about).is_some_and(is_here))
    }

    pub fn steps_at(&self, wanted: Moment, state: StateId) -> Vec<Line> {
        let mut scope = self.book.scope();
        scope.name_register(Register(0), self.book.active_player());
        scope.name_register(Register(1), if wanted == Moment::End { "the next phase" } else { "this phase" });
        let steps = |(rule, about): &(&Rule, Expr)| {
            let (RuleKind::Trigger(timing, body), rest) = (rule.kind, without_states(about, is_target)) else {
                return None;
            };
            // Just before a phase begins, the game is still in the last one.
            let from = states_in(&rest, is_phase).filter(|_| wanted == Moment::Start && timing == Timing::Before);
            let from = from.map(|states| joined(states.iter().map(|&own| self.book.phase(own)).collect(), "or"));
            let rest = without_states(&rest, is_phase);
            let test = (!rest.conjuncts().is_empty()).then(|| scope.claim(&rest));
            let tests: Vec<String> =
                from.map(|from| format!("play has come from {from}")).into_iter().chain(test).collect();
            Some((
                rule.name(),
                match &tests[..] {
                    [] => scope.effect(body),
                    _ => Vec::from_iter(Line::opening(&format!("If {}", tests.join(", and ")), scope.effect(body))),
                },
            ))
        };
        self.book.by_name(self.rules_at(wanted, state).filter_map(steps).collect())
    }

    /// The transitions out of a state that take place by themselves, each with its condition. The last may have none.
    pub fn automatic(&self, state: StateId) -> Vec<(StateId, Option<Expr>)> {
        let (simplifier, mut found) = (&self.book.simplifier, Vec::<(StateId, Option<Expr>)>::new());
        for transition in self.book.code().transitions.iter().filter(|own| own.from == state) {
            let Some(mut when) = transition.when.as_ref().map(|when| simplifier.simplify(when)) else { continue };
            // "The game ends if the game is over" would tell nobody anything.
            replace(&mut when, &|part| match part.kind {
                ExprKind::Computed(id, _)
                    if transition.to == StateId::END || found.iter().any(|own| own.0 == StateId::END) =>
                {
                    let is_flag = part.ty == Type::BOOLEAN && self.book.schema().properties[id].holder == Holder::State;
                    simplifier.formula(id).filter(|_| is_flag && !simplifier.varies(id))
                }
                _ => None,
            });
            let denies = |one: &Expr, other: &Expr| one.as_unary(Unary::Not) == Some(other);
            let is_the_rest = found
                .iter()
                .flat_map(|(_, earlier)| earlier)
                .any(|earlier| denies(&when, earlier) || denies(earlier, &when));
            if is_true(&when) || is_the_rest {
                found.push((transition.to, None));
                break;
            } else if !is_false(&when) {
                found.push((transition.to, Some(when)));
            }
        }
        found
    }

    /// Whether anyone can have a move to make in a state.
    pub fn has_moves(&self, state: StateId) -> bool {
        let is_permitted = |(rule, about): &(&Rule, Expr)| {
            rule.kind == RuleKind::Permission && states_in(about, is_phase).is_none_or(|states| states.contains(&state))
        };
        self.book.rules.iter().any(is_permitted) && self.automatic(state).last().is_none_or(|(_, when)| when.is_some())
    }

    pub fn has_step(&self, body: BodyId, is_wanted: impl Fn(&Step) -> bool) -> bool {
        let nodes = outline(&self.book.simplifier, &self.book.code().bodies[body]);
        flatten(&nodes).iter().any(|node| matches!(node, Node::Step(step) if is_wanted(step)))
    }

    fn exits(&self, state: StateId) -> Vec<String> {
        let (scope, word) = (self.book.scope(), if self.has_moves(state) { "as soon as" } else { "if" });
        let asks = |(rule, _): &(&Rule, Expr)| matches!(rule.kind, RuleKind::Trigger(_, body) if self.has_step(body, |step| matches!(step, Step::RequestTransition(_))));
        let is_asked = self.rules_at(Moment::Start, state).any(asks);
        let exit = |(at, (to, when)): (usize, (StateId, Option<Expr>))| {
            let next = if to == StateId::END {
                "the game ends".to_owned()
            } else {
                format!("go on to {}", self.book.phase(to))
            };
            sentence(&match (when.map(|when| scope.claim(&when)), at) {
                (None, 0) if is_asked => format!("unless a step has led elsewhere, {next}"),
                (None, 0) => format!("then {next}"),
                (None, _) => format!("otherwise {next}"),
                (Some(when), 0) if is_asked => format!("unless a step has led elsewhere: {word} {when}, {next}"),
                (Some(when), 0) => format!("{word} {when}, {next}"),
                (Some(when), _) => format!("otherwise, {word} {when}, {next}"),
            })
        };
        self.automatic(state).into_iter().enumerate().map(exit).collect()
    }

    pub fn set_up(&self) -> Vec<Block> {
        let (book, schema, mut blocks) = (self.book, self.book.schema(), Vec::new());
        if let Some(kind) = schema.deck_zone {
            blocks.push(Block::Paragraph(format!(
                "Each player brings a deck of their own, which starts as their {}.",
                book.zone(kind)
            )));
            let rules = book.rules.iter().filter(|(rule, _)| self.is_about_decks(rule));
            blocks.push(Block::List(book.by_name(rules.map(|(rule, about)| self.told(rule, about)).collect())));
        }
        let seats = match schema.most_players {
            1 => None,
            _ => Some(
                "Choose who is player 1, and number the others clockwise from them. Player 1 has the turn.".to_owned(),
            ),
        };
        let members = |team: &Seats| {
            let seats = (0..schema.most_players).filter(|&at| team.has(Seat::at(at)));
            seats.map(|at| format!("player {}", at + 1)).collect::<Vec<_>>()
        };
        let mut teams: Vec<String> =
            schema.teams.iter().map(members).filter(|own| own.len() > 1).map(|own| joined(own, "and")).collect();
        teams.sort();
        teams.dedup();
        let teams =
            (!teams.is_empty()).then(|| format!("Partners share one score, and win together: {}.", teams.join("; ")));
        let mut steps: Vec<Line> = seats.into_iter().chain(teams).map(Line::new).collect();
        for &state in &self.set_up {
            steps.extend([Moment::Start, Moment::End].into_iter().flat_map(|moment| self.steps_at(moment, state)));
        }
        steps.retain(|line| line.leads_to.is_none());
        steps.extend(self.phases.first().map(|&first| Line::new(format!("Begin with {}.", book.phase(first)))));
        blocks.push(Block::Steps(steps));
        blocks.retain(|block| *block != Block::List(Vec::new()));
        blocks
    }

    pub fn is_about_decks(&self, rule: &Rule) -> bool {
        self.book.schema().deck_operations.is_some_and(|own| own.contains(&rule.operation)) && rule.home == Home::Game
    }

    /// A rule of the game, as it is said to a player.
    pub fn told(&self, rule: &Rule, about: &Expr) -> (Option<RuleNameId>, Vec<Line>) {
        (rule.name(), Vec::from_iter(self.book.scope().rule(rule, about, YOU)))
    }

    pub fn phases(&self) -> Vec<Block> {
        let book = self.book;
        let names = joined(self.phases.iter().map(|&state| book.phase(state)).collect(), "and");
        let mut opening = match self.phases.len() {
            0 => return Vec::new(),
            1 => format!("Play has one phase, {names}."),
            _ => format!("Play goes through {names}. Each says which comes next."),
        };
        if book.schema().most_players > 1 {
            let unless = if self.moves_fall_to_others() {
                ", unless a rule says that the next one falls to another"
            } else {
                ""
            };
            opening += &format!(
                " The active player is whoever has the turn, and makes the moves{unless}. They keep the turn, move after move \
                and from one phase to the next, until a rule passes it on. “Next” and “after” go clockwise."
            );
        }
        let mut blocks = vec![Block::Paragraph(opening)];
        for &state in &self.phases {
            let heading = capitalised(&book.phase(state));
            blocks.push(Block::Heading(heading.clone()));
            blocks.extend(
                [&heading, book.schema().states.name(state)].into_iter().flat_map(|name| book.prose.blocks(name)),
            );
            blocks.extend(self.phase(state));
        }
        blocks
    }

    fn moves_fall_to_others(&self) -> bool {
        self.book
            .code()
            .steps()
            .any(|step| matches!(step, Step::Assign(Assignment { target: Target::DecidingPlayer, .. })))
    }

    fn phase(&self, state: StateId) -> Vec<Block> {
        let (book, mut blocks) = (self.book, Vec::new());
        let permissions =
            self.rules_at(Moment::Choice, state).map(|(rule, about)| self.told(rule, &without_states(about, is_phase)));
        let (permissions, start) = (book.by_name(permissions.collect()), self.steps_at(Moment::Start, state));
        let is_always_permitted = |(rule, about): &(&Rule, Expr)| {
            rule.kind == RuleKind::Permission && rule.home == Home::Game && moment(rule, about).is_none()
        };
        let is_left = start.iter().any(|line| line.leads_to.is_some());
        if !start.is_empty() {
            blocks.extend([Block::Paragraph("As it begins:".to_owned()), Block::Steps(start)]);
        }
        if !permissions.is_empty() {
            let who = if self.moves_fall_to_others() { "whoever is to move" } else { book.active_player() };
            let making = Event::new(
                who,
                "make",
                "one of these moves, as far as the rules allow, and so on until the phase ends:",
            );
            let words = capitalised(&format!("{}{}", if blocks.is_empty() { "" } else { "then " }, making.present()));
            blocks.extend([Block::Paragraph(words), Block::List(permissions)]);
            blocks.extend(self.further_moves(state).map(Block::Paragraph));
        } else if self.has_moves(state) && book.rules.iter().any(is_always_permitted) && !is_left {
            blocks.push(Block::Paragraph(format!("Its moves are under “{}”.", Chapter::Moves.heading())));
        }
        let (exits, end) = (self.exits(state), self.steps_at(Moment::End, state));
        if !exits.is_empty() && !is_left {
            blocks.push(Block::Paragraph(exits.join(" ")));
        }
        if !end.is_empty() {
            blocks.extend([Block::Paragraph("As it ends:".to_owned()), Block::Steps(end)]);
        }
        blocks
    }
}
