//! The chapters on moves and rules.

use std::collections::BTreeSet;

use cardlaw_lang::english::{a, capitalised, sentence, spaced};
use cardlaw_lang::ids::*;
use cardlaw_lang::program::*;

use super::course::{Course, moment};
use super::document::{Block, Line};
use super::scope::{Book, Scope, YOU};
use super::usage::{is_phase, states_in};
use super::values::joined;

/// More cards than this are not listed by name.
const MOST_NAMED: usize = 12;

impl Book<'_> {
    /// "Play a card".
    pub fn move_name(&self, operation: OperationId) -> String {
        let scope = self.scope();
        let nouns = self.schema().operations[operation].iter().skip(1).map(|own| Some(a(&scope.parameter_noun(own))));
        let mut arguments: Vec<_> = std::iter::once(Some(YOU.to_owned())).chain(nouns).collect();
        if self.schema().use_operation == Some(operation) {
            arguments.truncate(parameter::EFFECT);
        }
        capitalised(&scope.event(operation, &arguments, "a card").instruction())
    }

    /// With a name for each of an operation's arguments.
    fn scope_of(&self, operation: OperationId) -> Scope<'_> {
        let mut scope =
            self.scope().pattern(None, operation, Register(0), &Expr::all([], Default::default()), YOU).scope;
        scope.name_register(Register(0), YOU);
        scope.name_register(Register::ACTOR, YOU);
        scope
    }

    fn permissions(&self, operation: OperationId) -> impl Iterator<Item = &(&Rule, Expr)> {
        let is_about = move |rule: &Rule| self.code().chain(operation).any(|link| link == rule.operation);
        self.rules
            .iter()
            .filter(move |(rule, _)| rule.kind == RuleKind::Permission && is_about(rule))
            .map(|own| own as _)
    }

    /// The only phases in which a player can choose this move, unless it may be any.
    fn phases_of(&self, operation: OperationId) -> Option<Vec<StateId>> {
        let states =
            self.permissions(operation).map(|(_, about)| states_in(about, is_phase)).collect::<Option<Vec<_>>>()?;
        let mut states = states.concat();
        states.sort();
        states.dedup();
        // A move that has shortcuts is made through them, and they have permissions of their own.
        (!states.is_empty() && !self.code().has_shortcuts(operation)).then_some(states)
    }

    /// What the cards themselves say about a move, in brief. With `is_all`, the move does nothing else.
    fn on_cards(&self, operation: OperationId, is_all: bool) -> Option<Line> {
        let schema = self.schema();
        let waiting =
            self.rules.iter().filter(|(rule, _)| rule.operation == operation && rule.timing() == Some(Timing::After));
        let cards: BTreeSet<CardId> =
            waiting
                .filter_map(|(rule, _)| {
                    if let Home::Card(card, Reach::Itself) = rule.home { schema.printed_card(card) } else { None }
                })
                .collect();
        let is_covered = |(rule, _): &(&Rule, Expr)| matches!(rule.home, Home::Card(card, _) if cards.contains(&card));
        if is_all && self.permissions(operation).all(is_covered) {
            return Some(Line::new("Do what the card says."));
        }
        let with =
            |tag: TagId| schema.cards.iter().filter(move |(_, card)| card.categories.contains(&tag)).map(|(id, _)| id);
        let is_whole = |tag: &TagId| with(*tag).count() > 1 && with(*tag).all(|card| cards.contains(&card));
        let types: Vec<TagId> = schema.tag_sets[TagSetId::TYPES].iter().copied().filter(is_whole).collect();
        let others = cards.iter().filter(|&&card| !schema.cards[card].categories.iter().any(|tag| types.contains(tag)));
        let mut names: Vec<String> = types.iter().map(|&tag| a(&spaced(schema.tags.name(tag)))).collect();
        match others.clone().count() {
            ..=MOST_NAMED => names.extend(others.map(|&card| schema.cards.name(card).to_owned())),
            _ => names.push("one whose text is about this move".to_owned()),
        }
        (!cards.is_empty())
            .then(|| Line::new(format!("If the card is {}, its text takes effect now.", joined(names, "or"))))
    }

    /// What an operation does.
    pub fn act(&self, operation: OperationId) -> Vec<Line> {
        let mut scope = self.scope_of(operation);
        scope.phases = self.phases_of(operation).filter(|_| !self.usage.performed[operation.index()]);
        match &self.code().acts[operation] {
            Act::Body(body) => scope.effect(*body),
            Act::Shortcut { operation, arguments } => {
                vec![Line::new(sentence(&scope.performed(*operation, arguments, "a card").instruction()))]
            }
            Act::Use => vec![Line::new("Do what the card says.")],
            _ => Vec::new(),
        }
    }

    /// What each argument of a move is chosen from, where the move itself says.
    fn ranges(&self, operation: OperationId) -> Vec<Line> {
        let (schema, code, scope) = (self.schema(), self.code(), self.scope_of(operation));
        let source = || {
            let Act::Body(body) = code.acts[schema.opener_of(operation)?] else { return None };
            code.bodies[body]
                .steps
                .iter()
                .find_map(|(step, _)| if let Step::Pick(pick) = step { Some(&pick.selection.among) } else { None })
        };
        let range = |(at, parameter): (usize, &Parameter)| {
            let among = match (code.ranges.get(&(operation, at)), &parameter.range, parameter.set_of()) {
                (Some(range), ..) => scope.elements(scope.phraser(), &scope.simplify(range), None).one(),
                (_, Some(range), _) => format!("a number from {} to {}", range.start(), range.end()),
                (.., Some(_)) => format!(
                    "one or more {}",
                    scope.elements(scope.phraser(), &scope.simplify(source()?), None).words(true)
                ),
                _ => return None,
            };
            Some(Line::new(format!(
                "As {}, choose {among}.",
                scope.name_of(Variable::Register(Register::argument(at)))?
            )))
        };
        schema.operations[operation].iter().enumerate().filter_map(range).collect()
    }
}

impl Course<'_> {
    /// Whether a rule is told with the move that it is about.
    fn goes_with_move(&self, rule: &Rule, about: &Expr) -> bool {
        let is_standing = matches!(rule.kind, RuleKind::Check(_) | RuleKind::Continuous(_));
        rule.home == Home::Game
            && !is_standing
            && moment(rule, about).is_none()
            && self.book.moves.contains(&rule.operation)
    }

    pub fn moves(&self) -> Vec<Block> {
        if self.book.moves.is_empty() {
            return Vec::new();
        }
        let has = |is_wanted: &dyn Fn(&Rule) -> bool| self.book.rules.iter().any(|(rule, _)| is_wanted(rule));
        let is_ban = |rule: &Rule| matches!(rule.kind, RuleKind::Prohibition | RuleKind::Requirement);
        let notes = [
            (true, "You may make a move only where it is allowed, and no rule forbids it."),
            (has(&|rule| rule.home != Home::Game), "A card may add a rule or lift one, where its text says so."),
            (
                has(&|rule| is_ban(rule) && rule.cause.is_none() && self.book.usage.performed[rule.operation.index()]),
                "What you may not do, no card or rule can make you do.",
            ),
            (
                has(&|rule| {
                    is_ban(rule)
                        && rule.cause == Some(Cause::Choice)
                        && self.book.usage.performed[rule.operation.index()]
                }),
                "Where a rule says “choose to”, it is only about your own moves.",
            ),
            (true, "Do as much of a step as you can, and skip the rest. A card that is moved goes on top."),
        ];
        let opening = notes.iter().filter(|(applies, _)| *applies).map(|(_, note)| *note).collect::<Vec<_>>().join(" ");
        let blocks = self.book.moves.iter().flat_map(|&operation| self.one_move(operation));
        std::iter::once(Block::Paragraph(opening)).chain(blocks).collect()
    }

    fn one_move(&self, operation: OperationId) -> Vec<Block> {
        let (book, schema, name) = (self.book, self.book.schema(), self.book.move_name(operation));
        let mut blocks = vec![Block::Heading(name.clone())];
        blocks.extend(
            [&name, &spaced(schema.operations.name(operation))].into_iter().flat_map(|name| book.prose.blocks(name)),
        );
        blocks.extend(self.occasions(operation).map(Block::Paragraph));
        let mut steps = [book.ranges(operation), book.act(operation)].concat();
        steps.extend(book.on_cards(operation, steps.is_empty()));
        let mut rules: Vec<_> = book
            .rules
            .iter()
            .filter(|(rule, about)| rule.operation == operation && self.goes_with_move(rule, about))
            .collect();
        Self::gather(&mut rules);
        let told = |(rule, about): &&(&Rule, Expr)| {
            // A phase goes without saying if the move is made in no other.
            let is_chosen = rule.cause == Some(Cause::Choice) || !book.usage.performed[operation.index()];
            let stays = book.code().chain(operation).all(|link| link != OperationId::TRANSITION);
            let mut scope = book.scope();
            scope.phases = book.phases_of(operation).filter(|_| is_chosen && stays);
            (rule.name(), Vec::from_iter(scope.rule(rule, about, YOU)))
        };
        let rules = book.by_name(rules.iter().map(told).collect());
        if steps.is_empty() && rules.is_empty() {
            steps.push(Line::new("Nothing happens, unless a card says so."));
        }
        blocks.extend((!steps.is_empty()).then_some(Block::Steps(steps)));
        if !rules.is_empty() {
            blocks.extend([Block::Paragraph("Its rules:".to_owned()), Block::List(rules)]);
        }
        blocks
    }

    /// What a phase's own list of moves leaves out: the moves that cards allow, and the rules that limit any of them.
    pub fn further_moves(&self, state: StateId) -> Option<String> {
        let (book, schema) = (self.book, self.book.schema());
        let holds_here = |about: &Expr| states_in(about, is_phase).is_none_or(|states| states.contains(&state));
        let is_allowed = |operation: OperationId, by_game: bool| {
            book.permissions(operation).any(|(rule, about)| (rule.home == Home::Game) == by_game && holds_here(about))
        };
        let by_cards = book.moves.iter().filter(|&&id| is_allowed(id, false) && !is_allowed(id, true));
        let by_cards: Vec<String> = by_cards.map(|&id| format!("“{}”", book.move_name(id))).collect();
        let mut limits = Vec::new();
        for (rule, about) in book.rules.iter().filter(|(rule, _)| rule.home == Home::Game) {
            let is_limit = matches!(rule.kind, RuleKind::Prohibition | RuleKind::Requirement | RuleKind::Preference);
            let binds = |&id: &OperationId| id == rule.operation && (is_allowed(id, true) || is_allowed(id, false));
            let name = rule.name().filter(|_| is_limit && holds_here(about) && book.moves.iter().any(binds));
            let name = name.map(|name| format!("“{}”", schema.rule_names.name(name)));
            limits.extend(name.filter(|name| !limits.contains(name)));
        }
        let notes = [
            (!by_cards.is_empty()).then(|| format!("Some cards also allow {}.", joined(by_cards, "and"))),
            (!limits.is_empty())
                .then(|| format!("Under “{}”, mind {}.", Chapter::Moves.heading(), joined(limits, "and"))),
        ];
        notes.into_iter().flatten().reduce(|one, other| format!("{one} {other}"))
    }

    /// When a move is permitted, unless its own rules say.
    fn occasions(&self, operation: OperationId) -> Option<String> {
        let (book, mut states, mut cards, mut by_effect) = (self.book, BTreeSet::new(), BTreeSet::new(), false);
        for (rule, about) in book.permissions(operation) {
            match rule.home {
                Home::Game => states.extend(states_in(about, is_phase)?),
                Home::Card(card, _) if book.schema().printed_card(card).is_some() => cards.extend([card]),
                _ => by_effect = true,
            }
        }
        let mut occasions = Vec::new();
        if !states.is_empty() {
            occasions.push(format!("in {}", joined(states.iter().map(|&own| book.phase(own)).collect(), "or")));
        }
        match cards.len() {
            0 => {}
            1..=MOST_NAMED => {
                let names = joined(cards.iter().map(|&card| book.schema().cards.name(card).to_owned()).collect(), "or");
                let phases = book.phases_of(operation).filter(|_| states.is_empty()).unwrap_or_default();
                let during: String =
                    phases.iter().map(|&own| format!("in {} ", book.phase(own))).collect::<Vec<_>>().join("or ");
                occasions.push(format!("{during}as the text of {names} allows"));
            }
            _ => occasions.push("as a card's text allows".to_owned()),
        }
        occasions.extend(by_effect.then(|| "as an effect allows".to_owned()));
        let also =
            if book.usage.performed[operation.index()] { " A rule or a card can also have you do it." } else { "" };
        (!occasions.is_empty()).then(|| format!("You may do this {}.{also}", occasions.join(", and ")))
    }

    /// Brings the rules of one name together, where the first of them stands.
    fn gather(rules: &mut [&(&Rule, Expr)]) {
        let mut firsts = rustc_hash::FxHashMap::default();
        for (at, (rule, _)) in rules.iter().enumerate() {
            firsts.entry(rule.name()).or_insert(at);
        }
        rules.sort_by_key(|(rule, _)| firsts[&rule.name()]);
    }

    pub fn other_rules(&self) -> Vec<Block> {
        let (book, schema) = (self.book, self.book.schema());
        let is_left = |(rule, about): &&(&Rule, Expr)| {
            rule.home == Home::Game
                && moment(rule, about).is_none()
                && !self.goes_with_move(rule, about)
                && !self.is_about_decks(rule)
        };
        let mut rules: Vec<_> = book.rules.iter().filter(is_left).collect();
        Self::gather(&mut rules);
        let mut lines = book.by_name(rules.iter().map(|(rule, about)| self.told(rule, about)).collect());
        if schema.has_new_objects {
            lines.push(Line::new(
                "A card that goes to another place is a new card: nothing that was about it still applies to it.",
            ));
        }
        if schema.layers.len() > 1 && book.rules.iter().any(|(rule, _)| matches!(rule.kind, RuleKind::Continuous(_))) {
            let layers = joined(schema.layers.names().map(spaced).collect(), "and");
            lines
                .push(Line::new(format!("Lasting changes are worked out a layer at a time, in this order: {layers}.")));
        }
        if schema.stack.is_some() {
            lines.push(Line::new("The stack holds effects that wait to be done. To resolve one is to take it off and do it, and to cancel one is to take it off undone."));
        }
        Vec::from_iter((!lines.is_empty()).then_some(Block::List(lines)))
    }
}
