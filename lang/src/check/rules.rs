//! The sentences outside effects: rules, the blocks around them, and a card's text.

use super::Checker;
use super::bots::IN_A_BOT;
use super::declare::CardBlock;
use super::patterns::Pattern;
use super::scope::{OnCard, Scope};
use crate::diagnostic::ErrorCode;
use crate::ids::*;
use crate::program::*;
use crate::source::Span;
use crate::syntax::Module;
use crate::syntax::ast::{self, ExprKind as Ast, Sentence, SentenceKind as Kind, Verdict};

/// What the enclosing blocks say about a rule.
#[derive(Clone)]
pub struct Context<'s> {
    pub home: Home,
    pub names: Vec<RuleNameId>,
    pub guards: Vec<Guard<'s>>,
    pub precedence: usize,
}

#[derive(Clone)]
pub enum Guard<'s> {
    When(&'s ast::Expr),
    Checked(Expr),
}

impl<'s> Context<'s> {
    pub fn new(home: Home, precedence: usize) -> Self {
        Self { home, names: Vec::new(), guards: Vec::new(), precedence }
    }

    /// A rule that stands here, with none of the parts that only some rules have.
    pub fn rule(&self, kind: RuleKind, operation: OperationId, about: Expr, span: Span) -> Rule {
        let Context { home, names, precedence, .. } = self.clone();
        Rule {
            kind,
            operation,
            cause: None,
            about,
            demand: None,
            names,
            because: None,
            home,
            precedence,
            is_first: false,
            step: None,
            is_grouped: false,
            span,
        }
    }

    pub fn guarded(&self, guards: impl IntoIterator<Item = Guard<'s>>) -> Self {
        let mut inner = self.clone();
        inner.guards.extend(guards);
        inner
    }
}

pub fn is_among(state: Expr, states: &[StateId], span: Span) -> Expr {
    let states = states.iter().map(|&state| Expr::constant(state, Type::STATE, span)).collect();
    state.test(Binary::IsAmong, Expr { kind: ExprKind::List(states), ty: Sort::State.many(), span })
}

pub fn during(states: &[StateId], span: Span) -> Guard<'static> {
    Guard::Checked(is_among(Expr::global(Global::Phase, Type::STATE, span), states, span))
}

impl Checker<'_> {
    pub(super) fn module(&mut self, module: &Module, is_root: bool, cards: &[CardBlock]) {
        self.apply_removals(module);
        let context = Context::new(Home::Game, module.precedence);
        for sentence in &module.parsed.sentences {
            self.scope = Scope::default();
            match &sentence.kind {
                Kind::Transition { from, to, when } => self.transition(from, to, when.as_ref(), sentence.span),
                Kind::Phases(phases) => self.phases(phases),
                Kind::Winners(players) => self.winners(players, sentence.span),
                Kind::Plays(names) => self.plays(names),
                Kind::Bot(name) => self.bot(name, sentence),
                Kind::Evaluation(value) => self.evaluation(value, sentence.span),
                Kind::Passes(names) => self.passes(names),
                Kind::Section { heading, after } => self.section(heading, after.as_ref(), sentence),
                Kind::Pause(state) => self.pause(state),
                Kind::Layout(layout) => self.layout(layout, sentence.span),
                Kind::Field(_) => {
                    let from = cards.partition_point(|card| card.block.span < sentence.span);
                    let own = cards[from..].iter().take_while(|card| card.block.span == sentence.span);
                    own.for_each(|card| self.card_text(card, module.precedence));
                }
                Kind::Scenario(name) if is_root => self.scenario(name, sentence),
                Kind::Scenario(_) | Kind::RemoveRule(_) => {}
                Kind::Typed => self.typed(sentence),
                kind if is_declaration(kind) => {}
                _ => self.rule_sentence(sentence, &context),
            }
        }
    }

    /// Drops the rules that this file removes. Files load before their importers, so all rules so far are imports'.
    fn apply_removals(&mut self, module: &Module) {
        for sentence in &module.parsed.sentences {
            let Kind::RemoveRule(text) = &sentence.kind else { continue };
            let Some(name) = self.rule_name(text) else { continue };
            let before = self.code.rules.len();
            self.code.rules = self.code.rules.values().filter(|rule| !rule.names.contains(&name)).cloned().collect();
            let declared_here = self.schema.rule_names.span(name).file == module.file;
            if self.code.rules.len() == before && declared_here {
                let message = format!("no import brings a rule called \"{}\"", text.text);
                self.error(
                    ErrorCode::UnknownName,
                    text.span,
                    message,
                    "delete this file's own rule instead, or remove it during play, inside an effect",
                );
            }
        }
    }

    fn card_text(&mut self, &CardBlock { card, block, ref combination }: &CardBlock, precedence: usize) {
        self.combination.clone_from(combination);
        let context = Context::new(Home::Card(card, Reach::InPlay), precedence);
        self.scope = Scope::on(OnCard::Rule(card));
        for sentence in block.children() {
            match &sentence.kind {
                Kind::Field(field) if field.key.text == "Rules" => self.rule_block(sentence.children(), &context),
                Kind::Field(field)
                    if field.key.text == "Heading" || field.key.text == "Description" && field.is_formula =>
                {
                    self.card_words(card, field)
                }
                Kind::Field(field) if field.key.text != "Event" => {}
                Kind::Field(_) | Kind::Anywhere => self.rule_sentence(sentence, &context),
                Kind::CardOption { .. } => self.card_option(card, sentence, &context),
                _ => {}
            }
        }
        self.combination.clear();
    }

    pub(super) fn rule_block<'s>(&mut self, sentences: &'s [Sentence], context: &Context<'s>) {
        sentences.iter().for_each(|sentence| self.rule_sentence(sentence, context));
    }

    fn rule_sentence<'s>(&mut self, sentence: &'s Sentence, context: &Context<'s>) {
        let (block, span) = (sentence.children(), sentence.span);
        match (&sentence.kind, context.home) {
            (Kind::Rules(rules), _) => rules.iter().for_each(|rule| self.rule(rule, context)),
            (Kind::When(ast::Expr { kind: Ast::Call(name, _), .. }), _)
                if self.schema.relations.find(&name.text).is_none()
                    && self.schema.operations.find(&name.text).is_some() =>
            {
                self.error(
                    ErrorCode::WrongType,
                    span,
                    "`when` tests a condition, and this is an event",
                    "write `after` in its place",
                );
            }
            (Kind::When(condition), _) => self.rule_block(block, &context.guarded([Guard::When(condition)])),
            (Kind::During(names), _) => {
                let states: Vec<StateId> = names.iter().flat_map(|name| self.states(name)).collect();
                self.rule_block(block, &context.guarded([during(&states, span)]));
            }
            (Kind::Named(name), _) => {
                let mut inner = context.clone();
                inner.names.extend(self.schema.rule_names.find(&name.text));
                self.rule_block(block, &inner);
            }
            (Kind::Anywhere | Kind::If(_) | Kind::Clause { .. } | Kind::Bare(_), Home::Card(text, _))
                if self.schema.printed_card(text).is_none() =>
            {
                self.error(
                    ErrorCode::Misplaced,
                    span,
                    "a card cannot gain this",
                    "it can gain rules, events and effects; for a type, write `Card.Type += …` in the layer",
                );
            }
            (Kind::Anywhere, Home::Card(card, _)) => {
                self.rule_block(block, &Context { home: Home::Card(card, Reach::Anywhere), ..context.clone() });
            }
            (Kind::Trigger { timing, pattern, when, .. }, _) => {
                self.trigger(*timing, pattern, sentence, &context.guarded(when.iter().map(Guard::When)));
            }
            (Kind::Field(field), Home::Card(..)) if field.key.text == "Event" => self.event(field, sentence, context),
            (Kind::If(_) | Kind::Clause { .. } | Kind::Bare(_), _) => self.fact(sentence, context),
            (Kind::Continuous { each, layer }, _) => self.continuous(sentence, each.as_ref(), layer.as_ref(), context),
            (Kind::Panel { title, is_shown }, _) => self.panel(sentence, title, *is_shown, context),
            (Kind::Check { condition, group }, _) => self.check(sentence, condition, group.as_deref(), context),
            (Kind::Watch(watch), _) => self.watch(sentence, watch, context),
            (Kind::Triggering(rule), _) => self.triggering(rule, span, context),
            (Kind::Broken(_), _) => {}
            _ => self.misplaced(sentence, "among rules"),
        }
    }

    /// Reports a sentence that belongs somewhere else.
    pub(super) fn misplaced(&mut self, sentence: &Sentence, place: &str) {
        let help = match &sentence.kind {
            Kind::Broken(_) => return,
            _ if place == IN_A_BOT => {
                "a bot's lines start with `prefer`, `avoid` or `score`, and may stand under `when` or `during`"
            }
            kind if is_declaration(kind) || matches!(kind, Kind::Scenario(_)) => {
                "move it to the top level of the file, unindented"
            }
            Kind::Field(_) => "a line like `Key: value` belongs under `Card:`; is its indentation right?",
            Kind::Anywhere => "`anywhere:` belongs on a card",
            Kind::CardOption { .. } => "`Effect:` belongs on a card, lined up with its `Name:`",
            Kind::InLayer(_) | Kind::Reads { .. } | Kind::Gains(_) => {
                "it belongs under `continuously:`, as in `continuously in Words: …`"
            }
            Kind::Else(_) => "`else` must follow an `if` or an `option for` in an effect, lined up with it",
            Kind::When(_) => "inside an effect, test with `if`; `when` guards rules",
            Kind::Rules(_)
            | Kind::During(_)
            | Kind::Continuous { .. }
            | Kind::Check { .. }
            | Kind::Watch(_)
            | Kind::Triggering(_)
            | Kind::Panel { .. }
            | Kind::Named(_)
            | Kind::Trigger { .. } => {
                "an effect puts a rule in force with `add rule named \"Name\":`; a lasting rule goes at the top level"
            }
            Kind::Clause { .. } => "a relation's clauses go at the top level of the file",
            Kind::GivenPlayers(_)
            | Kind::GivenSeed(_)
            | Kind::GivenOption { .. }
            | Kind::GivenShuffle { .. }
            | Kind::GivenState(_)
            | Kind::GivenCards { .. }
            | Kind::GivenValue(_) => IN_SCENARIO,
            Kind::Do(_)
            | Kind::Expect(_)
            | Kind::ExpectMove { .. }
            | Kind::ExpectTold { .. }
            | Kind::ExpectWhy { .. } => IN_SCENARIO,
            _ if place == "in a scenario" => "a scenario's sentences start with `given`, `do` or `expect`",
            _ => {
                "an effect needs a moment to run: put it under `after PATTERN then`, a card's `Event:`, or an operation"
            }
        };
        self.error(ErrorCode::Misplaced, sentence.span, format!("this sentence cannot stand {place}"), help);
    }

    pub(super) fn guards(&mut self, guards: &[Guard]) -> Vec<Expr> {
        let mut check = |guard: &Guard| match guard {
            Guard::When(condition) => self.condition(condition),
            Guard::Checked(condition) => condition.clone(),
        };
        guards.iter().map(&mut check).collect()
    }

    /// Runs `work` for one rule, keeping a note of which of an effect's names it read.
    pub(super) fn in_rule_scope(&mut self, work: impl FnOnce(&mut Self)) {
        let known = self.scope.bindings.len();
        let finish = |checker: &mut Self| {
            work(checker);
            checker.report_unused_names(known);
        };
        let (_, inner) = self.in_scope(self.scope.clone(), finish);
        for (outer, inner) in self.scope.bindings.iter_mut().zip(inner.bindings) {
            outer.read_at = outer.read_at.or(inner.read_at);
        }
    }

    fn rule(&mut self, rule: &ast::Rule, context: &Context) {
        let Some(shape) = self.shape(&rule.pattern) else { return };
        self.in_rule_scope(|checker| {
            let (pattern, guards) =
                checker.pattern_with(&shape, Register(0), |checker| checker.guards(&context.guards));
            let because = rule.because.as_ref().map(|text| checker.template(text));
            let kind = match &rule.verdict {
                Verdict::Allowed => RuleKind::Permission,
                Verdict::NotAllowed { if_able: false } => RuleKind::Prohibition,
                Verdict::Necessary { if_able: false } => RuleKind::Requirement,
                Verdict::NotAllowed { .. } | Verdict::Necessary { .. } => RuleKind::Preference,
                Verdict::Exempt(name) => RuleKind::Exemption(checker.rule_name(name).unwrap_or_default()),
            };
            let is_necessary = matches!(rule.verdict, Verdict::Necessary { .. });
            if is_necessary {
                checker.check_requirement(&pattern, rule);
            }
            let Pattern { values, mut conditions, wheres, .. } = pattern;
            conditions.extend(wheres);
            let demand = is_necessary.then(|| Expr::all(std::mem::take(&mut conditions), rule.pattern.span));
            let tests =
                checker.picked_sort_test(&shape, Register(0)).into_iter().chain(values).chain(guards).chain(conditions);
            let plain = context.rule(kind, shape.operation, Expr::all(tests, rule.span), rule.span);
            checker.add_rule(Rule { cause: shape.cause, demand, because, ..plain });
        });
    }

    fn check_requirement(&mut self, pattern: &Pattern, rule: &ast::Rule) {
        match (pattern.conditions.first(), pattern.wheres.first()) {
            (None, None) if !pattern.values.iter().flat_map(Expr::parts).any(|part| part.ty.is_broken()) => {
                let help = "plain values only say which moves it is about; state what they need, as in `Play(_, Card is \"Name\")`";
                self.error(
                    ErrorCode::Incomplete,
                    rule.span,
                    "this `is necessary` has no condition, so it asks for nothing",
                    help,
                );
            }
            (Some(argument), Some(condition)) => {
                let (argument, condition) = (self.quote(argument.span), self.quote(condition.span));
                let help = format!(
                    "to ask it only of some moves, write `when {argument} then …(…) where {condition} is necessary`"
                );
                self.error(
                    ErrorCode::Ambiguous,
                    rule.span,
                    format!("this would demand both `{argument}` and `{condition}` of every such move"),
                    help,
                );
            }
            _ => {}
        }
    }

    /// Adds a rule that is about no operation.
    pub(super) fn add_standing_rule(&mut self, kind: RuleKind, about: Expr, context: &Context) {
        let span = about.span;
        self.code.rules.push(context.rule(kind, OperationId::TRANSITION, about, span));
    }

    pub(super) fn add_rule(&mut self, mut rule: Rule) {
        let takes_this = |test: &Expr| {
            let registers = test.as_binary(Binary::Equals).map(|sides| [0, 1].map(|side| sides[side].as_register()));
            matches!(registers, Some([Some(a), Some(b)]) if a.max(b) == Register::THIS && a != b)
        };
        if let Home::Card(card, Reach::InPlay) = rule.home
            && rule.kind != RuleKind::Permission
            && rule.about.conjuncts().iter().any(takes_this)
        {
            rule.home = Home::Card(card, Reach::Itself);
        }
        self.code.rules.push(rule);
    }
}

const IN_SCENARIO: &str = "it belongs under `scenario \"Name\":`";

/// Whether `declare` deals with this sentence.
pub fn is_declaration(kind: &Kind) -> bool {
    matches!(kind, Kind::Import { .. } | Kind::Game { .. } | Kind::Zone { .. } | Kind::Tag { .. } | Kind::Property(_))
        || matches!(kind, Kind::Option { .. } | Kind::Relation { .. } | Kind::Operation(_) | Kind::State(_))
        || matches!(kind, Kind::Transition { .. } | Kind::Group { .. } | Kind::LowestWins(_) | Kind::Teams(_))
        || matches!(
            kind,
            Kind::NewObjects | Kind::Decks(_) | Kind::Categories(_) | Kind::CardsSay | Kind::Vocabulary(_)
        )
        || matches!(kind, Kind::Layers(_) | Kind::Function { .. } | Kind::Phases(_) | Kind::Winners(_) | Kind::Plays(_))
        || matches!(kind, Kind::Passes(_) | Kind::Pause(_) | Kind::Layout(_) | Kind::Bot(_) | Kind::Evaluation(_))
        || matches!(kind, Kind::Section { .. })
}
